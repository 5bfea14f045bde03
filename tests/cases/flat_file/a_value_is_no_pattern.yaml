given: {"in/a[1].csv": "id\n1\n", in/a1.csv: "id\n2\n"}
package: |
  variables: {stem: "a[1]"}
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: "in/${{ stem }}*.csv"}
        - {name: write, type: flat_file_destination, path: out.csv}
files: {out.csv: "id\n1\n"}
