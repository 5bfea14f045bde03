given: {in.csv: "id,b,u,f,t,s\n1,true,255,-0.5,12:00:00,b\n2,false,0,1e10,,B\n3,,128,-1e10,01:00:00,\u00e4\n4,true,127,0,23:59:59,a\n5,false,,-0,00:00:00,\n"}
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv, columns: {id: int8, b: bool, u: uint8, f: float32, t: time, s: string}}
        - {name: order, type: sort, by: [b desc, u]}
        - {name: write, type: flat_file_destination, path: out.csv, columns: id, if_exists: overwrite}
files: {out.csv: "id\n4\n1\n5\n2\n3\n"}
---
replace: {package.yaml: ["[b desc, u]", f]}
files: {out.csv: "id\n3\n1\n4\n5\n2\n"}
---
replace: {package.yaml: ["by: f", "by: t DESC"]}
files: {out.csv: "id\n4\n1\n3\n5\n2\n"}
---
replace: {package.yaml: ["t DESC", s]}
files: {out.csv: "id\n5\n2\n4\n1\n3\n"}
---
replace: {package.yaml: ["tasks:", "collation: linguistic\ntasks:"]}
files: {out.csv: "id\n5\n4\n3\n1\n2\n"}
---
replace: {package.yaml: ["by: s", "by: s, distinct: true, ignore_case: true"]}
files: {out.csv: "id\n5\n4\n3\n1\n"}
---
replace: {package.yaml: ["by: s", "by: s, max_memory: 64"]}
exit: 2
log: "'64' is not an amount of memory"
