weir: 1
connections:
  words: {type: my_plugin, prefix: "far ", read_only: true}
tasks:
  - name: flow
    type: data_flow
    components:
      - {name: read, type: db_source, connection: words, sql: north south}
      - {name: write, type: flat_file_destination, path: words.csv, if_exists: overwrite}
