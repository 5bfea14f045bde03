package: |
  variables: {kept: {type: rows}}
  tasks:
    - name: fill
      type: data_flow
      components:
        - {name: count, type: generator_source, rows: 3, start: 127}
        - {name: keep, type: recordset_destination, into: kept}
    - {name: each, type: foreach, rows: kept, as: n, tasks: [{name: say, type: log, message: "> ${{ n }}"}]}
    - name: again
      type: data_flow
      components:
        - {name: read, type: variable_source, rows: kept, columns: {n: int8}, on_error: redirect}
        - {name: write, type: flat_file_destination, path: out.csv}
        - {name: bad, type: flat_file_destination, input: read.error, path: bad.csv, columns: n}
said: ["127", "128", "129"]
files: {out.csv: "n\n127\n", bad.csv: "n\n128\n129\n"}
