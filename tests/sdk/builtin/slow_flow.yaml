weir: 1
tasks:
  - name: flow
    type: data_flow
    components:
      - {name: count, type: generator_source, rows: 1000000000000000}
      - {name: none, type: filter, where: n < 0}
      - {name: sum, type: aggregate, columns: {total: count()}}
      - {name: write, type: flat_file_destination, path: out.csv}
