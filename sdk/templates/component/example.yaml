weir: 1
tasks:
  - name: flow
    type: data_flow
    components:
      - {name: count, type: generator_source, rows: 12}
      - {name: spell, type: data_conversion, columns: {n: string}}
      - {name: measure, type: my_plugin, column: n}
      - {name: write, type: flat_file_destination, path: sizes.csv, if_exists: overwrite}
