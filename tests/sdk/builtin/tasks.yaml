weir: 1
variables: {total: 0, found: {type: rows}}
connections:
  db: {type: sqlite, path: shop.db}
tasks:
  - {name: wait, type: wait_for_file, path: orders.csv, settle: 0s}
  - {name: call, type: execute_package, package: child.yml}
  - {name: make, type: execute_sql, connection: db, sql: create table seen (name text)}
  - name: each_file
    type: foreach
    files: {folder: ., pattern: "*.csv"}
    as: file
    delay_validation: true
    tasks:
      - name: once
        type: once_per_file
        file: ${{ file }}
        connection: db
        tasks:
          - {name: note, type: execute_sql, connection: db, sql: "insert into seen values (${{ UPPER(file) }})"}
          - {name: archive, type: file_system, operation: move, source: "${{ file }}", destination: done/}
  - name: each_item
    type: foreach
    items: [1, 2]
    as: item
    tasks: [{name: add, type: expression, set: {total: total + item}}]
  - name: group
    type: sequence
    tasks:
      - {name: count, type: for, init: {i: 0}, while: i < 2, next: {i: i + 1}, tasks: [{name: say, type: log, message: hi}]}
  - {name: check, type: assert, that: total == 3}
