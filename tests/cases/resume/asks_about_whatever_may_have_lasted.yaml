given_sql:
  a.db: >
    create table t (n); create table live (n); create view v as select * from t;
    create trigger route instead of insert on v begin insert into t values (new.n); end
package: |
  parameters: {script: {type: string}}
  variables: {batch: 0}
  connections: {db: {type: sqlite, path: a.db}}
  tasks:
    - name: all
      type: sequence
      retry: {attempts: 2, delay: 0}
      tasks: [{name: script, type: execute_sql, connection: db, sql_expression: script, into: {batch: n}}]
    - {name: say, type: log, message: "batch ${{ batch }}"}
# The trigger's rows are in no count.
options: [--run-key, a, -p, "script=insert into v values (1); select n from absent"]
exit: 1
sql: {a.db: {select n from t: "1"}}
---
options: [--run-key, a, -p, "script=insert into v values (1); select n from absent"]
exit: 2
log: "'all/script' may have taken effect"
---
options: [--run-key, a, -p, "script=insert into v values (1); select n from absent", --in-doubt, committed]
exit: 1
log: "'batch' has no value"
---
options: [--run-key, b, -p, "script=alter table live rename to old; select n from absent"]
exit: 1
---
options: [--run-key, b, -p, "script=alter table live rename to old; select n from absent"]
exit: 2
log: may have taken effect
---
options: [--run-key, c, -p, "script=create temp table s (n); insert into s values (1); select n from absent"]
exit: 1
log: attempt 1 of 2 failed
---
package: |
  tasks: [{name: slow, type: execute_process, command: [sleep, "60"], timeout: 50ms}]
exit: 1
---
options: --resume
exit: 2
log: "'slow' may have taken effect"
