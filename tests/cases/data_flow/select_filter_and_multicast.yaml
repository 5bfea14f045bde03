given: {in.csv: "a,b,c\n1,2,3\n4,5,6\n"}
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv, columns: {a: int32, b: int32, c: int32}}
        - {name: pick, type: select, drop: b, rename: {a: c, c: a}}
        - {name: large, type: filter, where: a > 3}
        - {name: copy, type: multicast, outputs: second}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
        - {name: again, type: flat_file_destination, input: copy.second, path: again.csv, if_exists: overwrite}
        - {name: small, type: flat_file_destination, input: large.rest, path: small.csv, if_exists: overwrite}
files: {out.csv: "c,a\n4,6\n", again.csv: "c,a\n4,6\n", small.csv: "c,a\n1,3\n"}
---
replace: {package.yaml: ["{a: c, c: a}", "{a: c}"]}
exit: 2
log: there would be two columns named 'a'
