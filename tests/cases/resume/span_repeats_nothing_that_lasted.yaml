given: {in.csv: "n\n1\n2\n"}
given_sql: {a.db: create table t (n)}
package: |
  connections: {db: {type: sqlite, path: a.db, retain_same_connection: true}}
  tasks:
    - {name: make, type: execute_sql, connection: db, sql: create temp table s (n)}
    - name: stage
      type: data_flow
      delay_validation: true
      components:
        - {name: read, type: flat_file_source, path: in.csv}
        - {name: write, type: db_destination, connection: db, table: s}
    - {name: first, type: assert, that: FILE_EXISTS("first")}
    - {name: publish, type: execute_sql, connection: db, sql: insert into t select n from s}
    - name: more
      type: data_flow
      delay_validation: true
      components:
        - {name: read, type: db_source, connection: db, sql: select n + 10 as n from s}
        - {name: write, type: db_destination, connection: db, table: t}
    - {name: second, type: assert, that: FILE_EXISTS("second")}
    - {name: total, type: execute_sql, connection: db, sql: insert into t select sum(n) from s}
exit: 1
---
# So far only the temporary table has changed.
given: {first: ""}
options: --resume
exit: 1
log: "and so run again: make, stage"
sql: {a.db: {select n from t: 1;2;11;12}}
---
given: {second: ""}
options: --resume
exit: 2
log: "'more', 'publish' may have taken effect"
---
options: [--resume, --in-doubt, committed]
sql: {a.db: {select n from t: 1;2;11;12;3}}
