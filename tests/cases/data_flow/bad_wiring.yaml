package: |
  tasks:
    - name: lost_rows
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv, on_error: redirect}
    - name: names
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv}
        - {name: split, type: conditional_split, cases: {kept: "TRUE"}}
        - {name: a, type: flat_file_destination, path: a.csv}
        - {name: b, type: flat_file_destination, path: b.csv}
        - {name: c, type: flat_file_destination, path: c.csv, input: raed}
    - name: circle
      type: data_flow
      components:
        - {name: a, type: derived_column, columns: {x: "1"}, input: b}
        - {name: b, type: derived_column, columns: {y: "1"}}
exit: 2
log:
  - "rows are redirected to its output 'error', which nothing reads"
  - "component 'a': 'split' has no main output"
  - "its outputs are: split.kept, split.default, split.error"
  - "component 'b': 'a' has no output"
  - did you mean 'read'?
  - its rows would come back to it
