given: {in.csv: "n\n1\nx\n3\ny\n"}
given_sql: {a.db: create table t (n)}
package: |
  parameters: {most: {type: string}}
  variables: {good: 0, bad: 0}
  connections: {db: {type: sqlite, path: a.db}}
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv, columns: {n: int32}, on_error: redirect, max_errors: "${{ most }}", count_into: {error: bad}}
        - {name: write, type: db_destination, connection: db, table: t, count_into: good}
        - {name: rejects, type: flat_file_destination, input: read.error, path: bad.csv, columns: n, if_exists: overwrite}
    - {name: say, type: log, message: "> ${{ good }} ${{ bad }}"}
options: [-p, most=1]
exit: 1
log: it rejected more rows than the 1 that 'max_errors' allows
files: {bad.csv: null}
sql: {a.db: {select count(*) from t: "0"}}
---
replace: {package.yaml: ["name: rejects,", "name: rejects, transaction: not_supported,"]}
options: [-p, most=49%]
exit: 1
log: "that 'max_errors' allows: 2 of 4"
files: {bad.csv: "n\nx\ny\n"}
sql: {a.db: {select count(*) from t: "0"}}
---
options: [-p, most=50%]
said: 2 2
sql: {a.db: {select n from t: 1;3}}
---
options: [-p, most=some]
exit: 2
log: give a count, or a share such as 2%
---
replace: {package.yaml: ["on_error: redirect", "on_error: ignore"]}
options: [-p, most=1]
exit: 2
log: it redirects none
