given:
  # id,item / 1,Café € / 2,<81>x, in windows-1252
  in.csv: !!binary aWQsaXRlbQ0KMSxDYWbpIIANCjIsgXgNCg==
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv, encoding: windows-1252, on_error: redirect}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
        - {name: bad, type: flat_file_destination, path: bad.csv, if_exists: overwrite, input: read.error, columns: [error_text, error_message], delimiter: "|"}
files:
  out.csv: "id,item\n1,Café €\n"
  bad.csv: |
    error_text|error_message
    2,\x81x|'\x81x' is not windows-1252; set 'encoding' to the file's own
---
given:
  # id,item / 1,😀 / 2,<half of a pair>x, in UTF-16 with the big-endian mark
  in.csv: !!binary /v8AaQBkACwAaQB0AGUAbQAKADEALNg93gAACgAyACzYAAB4AAo=
replace: {package.yaml: ['windows-1252', 'UTF-16']}
files:
  out.csv: "id,item\n1,😀\n"
  bad.csv: |
    error_text|error_message
    2,\xD8\x00x|'\xD8\x00x' is not UTF-16; set 'encoding' to the file's own
---
replace: {package.yaml: ['UTF-16', 'ASCII//IGNORE']}
exit: 2
log: there is no encoding 'ASCII//IGNORE'
---
given: {in.csv: "id,item\n1,Café\n2,特大\n3,Mug\n"}
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite, encoding: ISO-8859-1}
exit: 1
log: "column 'item': '特大' cannot be written in ISO-8859-1, which has no '特'"
---
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv}
        - {name: write, type: flat_file_destination, path: latin.csv, if_exists: overwrite, encoding: ISO-8859-1, on_error: redirect}
        - {name: bad, type: flat_file_destination, path: bad.csv, if_exists: overwrite, input: write.error, columns: [id, error_column], delimiter: "|"}
files: {bad.csv: "id|error_column\n2|item\n"}
---
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: latin.csv, encoding: ISO-8859-1}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
files: {out.csv: "id,item\n1,Café\n3,Mug\n"}
---
replace: {package.yaml: ['overwrite', 'append, encoding: UTF-16']}
exit: 2
log: "'out.csv' cannot be appended to"
---
# iconv would write this as a backslash, and not say so.
given: {in.csv: "price\n¥5\n"}
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv}
        - {name: write, type: flat_file_destination, path: japanese.csv, encoding: CP932}
exit: 1
log: "'¥5' cannot be written in CP932, which has no '¥'"
