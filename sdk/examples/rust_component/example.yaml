weir: 1
tasks:
  - name: flow
    type: data_flow
    components:
      - {name: count, type: generator_source, rows: 100000}
      - {name: some, type: filter, where: n % 10 == 0}
      - {name: number, type: number_rows}
      - {name: write, type: flat_file_destination, path: numbered.csv, if_exists: overwrite}
