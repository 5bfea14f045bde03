given:
  rows.csv: "id,a,b\n1,ab,c\n2,a,bc\n3,,c\n4,AB,c\n"
  reference.csv: "a,b,name\nab,c,first of two with one key\n,c,null key\nab,c,second\n"
package: |
  parameters: {duplicate: {default: first}, missing: {default: ignore}}
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: rows, type: flat_file_source, path: rows.csv}
        - {name: find, type: lookup, reference: known, keys: {a: a, b: b}, add: name, on_duplicate: "${{ duplicate }}", on_no_match: "${{ missing }}"}
        - {name: write, type: flat_file_destination, path: out.csv, columns: [id, name]}
        - {name: known, type: flat_file_source, path: reference.csv}
options: [-p, duplicate=fail]
exit: 1
log: "'known' has more than one row with a = 'ab', b = 'c'"
---
options: [-p, missing=fail]
exit: 1
log: "'known' has no match for a = 'a', b = 'bc'"
---
options: [-p, missing=redirect]
exit: 2
log: "its output 'no_match', which nothing reads"
---
files: {out.csv: "id,name\n1,first of two with one key\n2,\n3,\n4,\n"}
