given_sql: {a.db: "create table t (n); create table u (n check (n > 0)); create table input (n); insert into input values (0)"}
package: |
  connections: {db: {type: sqlite, path: a.db}}
  tasks:
    - {name: one, type: execute_sql, connection: db, sql: insert into u select n from input}
    - name: two
      type: execute_sql
      connection: db
      retry: {attempts: 3, delay: 0}
      sql: insert into t values (1); insert into u select n - 1 from input
    - {name: last, type: assert, that: FILE_EXISTS("open")}
exit: 1
---
# A statement that failed alone has changed nothing, so nothing is asked.
given_sql: {a.db: update input set n = 1}
options: --resume
exit: 1
log: it is not tried again, as part of it may have committed
sql: {a.db: {select n from t: "1"}}
---
options: --resume
exit: 2
log: "'two' may have taken effect in that run, in whole or in part"
---
given_sql: {a.db: delete from t; update input set n = 2}
options: [--resume, --in-doubt, rolled_back]
exit: 1
sql: {a.db: {select n from t: "1", select n from u: 1;1}}
---
given: {open: ""}
options: --resume
sql: {a.db: {select n from t: "1"}}
