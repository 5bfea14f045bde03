given: {in.txt: "ID NAME    PRIC\r\n  1Café    4.25\r\n\r\n 22 特大         \r\n  3short\r\n  4Mug     1.00 and more\r\n"}
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.txt, widths: {id: 3, name: 8, price: 4}, on_error: redirect, columns: {price: "decimal(4,2)", name: string, id: int32}}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
        - {name: bad, type: flat_file_destination, path: bad.csv, if_exists: overwrite, input: read.error, columns: [error_line, error_message], delimiter: "|"}
files:
  out.csv: "price,name,id\n4.25,Café,1\n, 特大,22\n"
  bad.csv: |
    error_line|error_message
    5|the row has 8 characters where 15 were expected
    6|the row has 24 characters where 15 were expected
---
replace: {package.yaml: ['on_error: redirect', 'on_error: redirect, on_short_row: pad, on_long_row: drop']}
files: {out.csv: "price,name,id\n4.25,Café,1\n, 特大,22\n,short,3\n1.00,Mug,4\n"}
---
# A first row that is data is never taken for the header.
given: {in.txt: "  1Café    4.25  2Mug     1.00\n"}
exit: 2
log: ["it has no header with the names in 'widths'", "set header: false"]
---
replace: {package.yaml: ['on_short_row: pad', 'header: false, line_ending: none']}
files: {out.csv: "price,name,id\n4.25,Café,1\n1.00,Mug,2\n"}
---
given: {in.txt: "  1Café    4.25\n  2Mug     1.00\n"}
exit: 1
log: "in.txt:2: a line ends within this row"
---
given: {in.txt: "id note\n  1a long note, \"as is\"\n  2\n"}
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.txt, widths: {id: 3, note: rest}, columns: {id: int32, note: string}}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite, widths: {note: 6, id: 2}, on_truncation: fail}
exit: 1
log: "has 20 characters, and its width is 6"
---
replace: {package.yaml: ['on_truncation: fail', 'on_truncation: ignore']}
files: {out.csv: "note  id\na long 1\n       2\n"}
---
# A number is never cut.
given: {in.txt: "id note\n123x\n"}
exit: 1
log: "column 'id': '123' has 3 characters, and its width is 2"
