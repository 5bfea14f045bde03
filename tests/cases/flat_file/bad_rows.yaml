given:
  # id,item / 1,ok / 2 / 3,Mug, large / 4,"a"b / 5,caf<E9> / 6,too long / 7,ok
  in.csv: !!binary aWQsaXRlbQoxLG9rCjIKMyxNdWcsIGxhcmdlCjQsImEiYgo1LGNhZukKNix0b28gbG9uZwo3LG9rCg==
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv, columns: {id: int32, item: string(4)}, on_error: redirect, on_truncation: redirect}
        - {name: good, type: flat_file_destination, path: good.csv, if_exists: overwrite}
        - {name: bad, type: flat_file_destination, path: bad.csv, if_exists: overwrite, input: read.error, columns: [error_line, error_text, error_message], delimiter: "|"}
files:
  good.csv: "id,item\n1,ok\n7,ok\n"
  bad.csv: |
    error_line|error_text|error_message
    3|2|the row has 1 field where 2 were expected
    4|3,Mug, large|the row has 3 fields where 2 were expected
    5|"4,""a""b"|"text follows a closing quote; a quote within quotes is written """""
    6|5,caf\xE9|'caf\xE9' is not UTF-8; set 'encoding' to the file's own
    7|6,too long|'too long' has 8 characters, and string(4) holds 4
---
# No NULL can stand in for a row of the wrong shape.
replace: {package.yaml: ["on_error: redirect", "on_error: ignore"]}
exit: 1
log: "in.csv:3: the row has 1 field"
