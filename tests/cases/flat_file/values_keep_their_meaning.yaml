given:
  in.csv: |
    code,amount,day,note
    00420,1,2025-04-30,
    007,12345678901234567.89,2025-05-01,""
    1,2,2025-04-31,x
    2,3,2025-05-02,a note that is much longer than the fifty characters that others allow
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv, on_error: redirect, columns: {code: string, amount: "decimal(19,2)", day: date, note: string}}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
        - {name: bad, type: flat_file_destination, path: bad.csv, if_exists: overwrite, input: read.error, columns: [error_line, error_message], delimiter: "|"}
files:
  out.csv: |
    code,amount,day,note
    00420,1.00,2025-04-30,
    007,12345678901234567.89,2025-05-01,""
    2,3.00,2025-05-02,a note that is much longer than the fifty characters that others allow
  bad.csv: |
    error_line|error_message
    4|'2025-04-31' is not a valid date: there is no such day
---
replace: {package.yaml: ['note: string', 'note: string(50)']}
exit: 1
log: ["in.csv:5: column 'note'", "has 70 characters, and string(50) holds 50"]
---
given: {in.csv: "code,note\n00420,\n2,\"\"\n"}
given_sql: {a.db: "create table t (code integer, note text)"}
package: |
  connections: {db: {type: sqlite, path: a.db}}
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv, columns: {code: int32, note: string}}
        - {name: write, type: db_destination, connection: db, table: t}
sql: {a.db: {"select code, quote(note) from t": "420|NULL;2|''"}}
