given_sql: {a.db: create table t (n)}
package: |
  connections: {db: {type: sqlite, path: a.db}}
  tasks:
    - {name: half, type: execute_sql, connection: db, continue_on_error: true, sql: insert into t values ('half'); select nothing}
    - name: work
      type: sequence
      after: {task: half, result: completion}
      handlers:
        before: [{name: begun, type: execute_sql, connection: db, sql: insert into t values ('before')}]
        on_failure: [{name: failed, type: execute_sql, connection: db, sql: insert into t values ('failed')}]
        on_success: [{name: done, type: execute_sql, connection: db, sql: insert into t values ('done')}]
      tasks:
        - {name: once, type: execute_sql, connection: db, sql: insert into t values ('once')}
        - name: load
          type: sequence
          transaction: required
          retry: {attempts: 2, delay: 0}
          tasks:
            - {name: add, type: execute_sql, connection: db, sql: insert into t values ('load')}
            - {name: check, type: assert, that: FILE_EXISTS("open")}
exit: 1
log: attempt 1 of 2 failed
---
options: --resume
exit: 1
log: attempt 1 of 2 failed
---
given: {open: ""}
options: --resume
sql: {a.db: {select n from t: half;before;once;failed;failed;load;done}}
