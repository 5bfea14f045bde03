example: daily_load
command: [preview, package.yaml, "each_file/one_file/load:read", -v, file=inbox/sales_20260302.csv, --rows, "2"]
out: |2
     id  sold        item        quantity          price
  int64  date        string         int32  decimal(10,2)
  -----  ----------  ----------  --------  -------------
      1  2026-03-02  Kettle             2          19.90
      2  2026-03-02  Mug, large         6           4.25
  (the first 2 rows)
files: {warehouse.db: null}
---
command: [preview, package.yaml, read.eror, -v, file=inbox/sales_20260302.csv]
exit: 1
log: "its outputs are: read, read.error"
---
given_sql: {a.db: create table t (n)}
package: |
  connections: {db: {type: sqlite, path: a.db}}
  tasks:
    - name: flow
      type: data_flow
      handlers: {after: [{name: note, type: execute_sql, connection: db, sql: insert into t values ('handler')}]}
      components:
        - {name: endless, type: generator_source, rows: 1000000000000}
        - {name: add, type: db_command, connection: db, sql: "insert into t values (${{ n }})"}
        - {name: write, type: flat_file_destination, path: out.csv}
command: [preview, package.yaml, write, --rows, "1"]
out: "    1\n(the first 1 row)"
files: {out.csv: null}
sql: {a.db: {select count(*) from t: "0"}}
