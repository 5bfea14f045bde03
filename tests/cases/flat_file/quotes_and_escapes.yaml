given: {in.csv: "id,note\n1,\"say \"\"hi\"\"\"\n"}
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv, escape: double}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite, delimiter: "|", quote: none}
files: {out.csv: "id|note\n1|say \"hi\"\n"}
---
given: {in.csv: "id,note\n1,\"say \"\"hi\"\"\"\n2,\"9\" pan, deep\"\n"}
replace: {package.yaml: ['escape: double', 'escape: none']}
files: {out.csv: "id|note\n1|say \"\"hi\"\"\n2|9\" pan, deep\n"}
---
# With no escape, a loose quote may be the next row's opening one.
given: {in.csv: "id,note\n1,\"open\n2,\"closed\"\n"}
exit: 1
log: "in.csv:2: a quote opens in this row and is not properly closed"
---
given:
  in.csv: |
    id,note
    1,"say \"hi\""
    2,a\,b\\
    3,C:\temp
replace: {package.yaml: ['escape: none', 'escape: \ ']}
files:
  out.csv: |
    id|note
    1|say "hi"
    2|a,b\
    3|C:\temp
---
given: {in.csv: "id,note\n1,\"open\n2,'it''s'\n"}
replace: {package.yaml: ['escape: \ ', 'quote: none']}
files: {out.csv: "id|note\n1|\"open\n2|'it''s'\n"}
---
replace: {package.yaml: ['in.csv, quote: none', 'in.csv, quote: "''"']}
files: {out.csv: "id|note\n1|\"open\n2|it's\n"}
---
given: {in.csv: "id,note\n1,a|b\n"}
exit: 1
log: "column 'note': 'a|b' has the delimiter or a line break in it; set 'quote' or 'escape'"
