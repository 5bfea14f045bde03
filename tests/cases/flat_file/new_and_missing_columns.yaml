given: {in/1.csv: "id,unitPrice\n1,5\n", in/2.csv: "Unit Price;Colour;ID\n6;red;2\n"}
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in/*.csv, header: true, columns: {id: int32, unitPrice: int32}}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
files: {out.csv: "id,unitPrice\n1,5\n2,6\n"}
---
replace: {package.yaml: ['header: true', 'on_new_column: fail']}
exit: 1
log: "in/2.csv: it has the new column 'Colour'"
---
given: {in/3.csv: "Sales\ncolour|id\nblue|3\n"}
replace: {package.yaml: ['on_new_column: fail', 'on_new_column: warn']}
exit: 1
log: ["in/2.csv: the new column 'Colour' is not read", "in/3.csv: its header has no column 'unitPrice'", on_missing_column]
---
replace: {package.yaml: ['on_new_column: warn', 'on_missing_column: warn']}
log: "in/3.csv: the column 'unitPrice' is missing, and is read as NULL"
files: {out.csv: "id,unitPrice\n1,5\n2,6\n3,\n"}
---
# A file with none of the columns is some other file.
given: {in/3.csv: "x,y\n1,2\n"}
exit: 1
log: "in/3.csv: its header has no column 'id', 'unitPrice'"
---
# With no columns declared, the first file gives them.
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in/*.csv}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
exit: 1
log: "in/2.csv: it has the new column 'Colour'"
