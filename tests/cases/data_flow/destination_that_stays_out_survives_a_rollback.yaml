given_sql: {a.db: create table t (n), log.db: create table t (n)}
package: |
  connections: {db: {type: sqlite, path: a.db}, log: {type: sqlite, path: log.db}}
  tasks:
    - name: all
      type: sequence
      transaction: required
      tasks:
        - name: flow
          type: data_flow
          components:
            - {name: count, type: generator_source, rows: 2}
            - {name: audit, type: db_destination, connection: log, table: t, transaction: not_supported}
            - {name: write, type: db_destination, input: count, connection: db, table: t}
        - {name: later, type: throw}
exit: 1
sql: {a.db: {select count(*) from t: "0"}, log.db: {select n from t: 1;2}}
---
replace: {package.yaml: ["connection: log", "connection: db"]}
exit: 2
log: it would wait for ever
---
# The flow's own transaction holds the file just the same.
replace: {package.yaml: ["transaction: required", ""]}
exit: 1
log: the task would wait for it for ever
sql: {a.db: {select count(*) from t: "0"}}
