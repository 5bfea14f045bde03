given: {in.csv: "k,v\na,1\nc,2\nB,3\n", other.csv: "k,w\nB,x\nd,y\n"}
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv}
        - {name: other, type: flat_file_source, path: other.csv}
        - {name: join, type: merge_join, left: read, right: other, keys: k, kind: full, sorted: [left, right]}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
exit: 1
log: "'read' is not in order: its row 3 has k = 'B', after k = 'c'"
files: {out.csv: null}
---
replace: {package.yaml: ["[left, right]", right]}
files: {out.csv: "k,v,w\nB,3,x\na,1,\nc,2,\nd,,y\n"}
---
# With the right's key beside it, the left's shows which rows had no partner.
replace: {package.yaml: ["kind: full", "kind: full, add: {theirs: k}"]}
files: {out.csv: "k,v,theirs\nB,3,B\na,1,\nc,2,\n,,d\n"}
---
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv}
        - {name: both, type: merge, inputs: [read, read], by: k}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
exit: 1
log: "'read' is not in order: its row 3"
