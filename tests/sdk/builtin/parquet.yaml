weir: 1
tasks:
  - name: write
    type: data_flow
    components:
      - {name: count, type: generator_source, rows: 3}
      - {name: double, type: sql, sql: select n * 2 as n from input}
      - {name: write, type: parquet_destination, path: out/n.parquet}
  - name: read
    type: data_flow
    delay_validation: true
    components:
      - {name: read, type: parquet_source, path: out/n.parquet}
      - {name: write, type: json_destination, path: n.json}
