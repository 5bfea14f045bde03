given: {in.csv: "a,b,c\n1,2,3\n4,5\n6,7,8,9\n"}
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv, on_short_row: error}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
exit: 1
log: "in.csv:3: the row has 2 fields where 3 were expected"
---
replace: {package.yaml: ['on_short_row: error', 'on_short_row: pad']}
exit: 1
log: "in.csv:4: the row has 4 fields where 3 were expected"
---
replace: {package.yaml: ['on_short_row: pad', 'on_short_row: pad, on_long_row: drop']}
files: {out.csv: "a,b,c\n1,2,3\n4,5,\n6,7,8\n"}
out: [short rows padded, long rows cut]
---
# The delimiter is found even if no row has all its fields.
given: {in.csv: "1;2\n3;4\n"}
replace: {package.yaml: ["on_long_row: drop", "header: false, columns: {a: string, b: string, c: string}"]}
files: {out.csv: "a,b,c\n1,2,\n3,4,\n"}
---
given: {in.csv: "Smith, Ada\nJones, Bo\n"}
replace: {package.yaml: [", b: string, c: string", ""]}
files: {out.csv: "a\n\"Smith, Ada\"\n\"Jones, Bo\"\n"}
