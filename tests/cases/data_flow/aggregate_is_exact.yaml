given: {in.csv: "g,n,m\na,1,0.10\nb,,\na,2,0.20\n,-1,-0.05\na,2,0.35\n"}
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv, columns: {g: string, n: int64, m: "decimal(5,2)"}}
        - name: total
          type: aggregate
          group_by: g
          columns: {rows: count(), some: count(n), kinds: count(distinct n), sum: SUM(m), mean: avg(n)}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
files: {out.csv: "g,rows,some,kinds,sum,mean\n,1,1,1,-0.05,-1.000000\na,3,3,2,0.65,1.666667\nb,1,0,0,,\n"}
---
given: {in.csv: "g,n,m\n"}
replace: {package.yaml: ["group_by: g", ""]}
files: {out.csv: "rows,some,kinds,sum,mean\n0,0,0,,\n"}
---
given: {in.csv: "g,n,m\na,9223372036854775807,1\na,1,1\n"}
replace: {package.yaml: [SUM(m), sum(n)]}
exit: 1
log: "column 'sum': it is too large for int64"
---
replace: {package.yaml: [sum(n), sum(g)]}
exit: 2
log: string cannot be added up
---
replace: {package.yaml: [sum(g), sum(n * m)]}
exit: 2
log: work it out in a derived_column first
