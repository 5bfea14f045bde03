given_sql: {a.db: "create table d (n integer, name text); insert into d values (1, 'old')", b.db: "create table d (n integer, name text); insert into d values (1, 'other')"}
package: |
  parameters: {cache: {default: shared}}
  connections: {db: {type: sqlite, path: "${{ file }}"}}
  tasks:
    - name: each
      type: foreach
      items: [a.db, a.db, b.db]
      as: file
      delay_validation: true
      tasks:
        - name: flow
          type: data_flow
          components:
            - {name: count, type: generator_source, rows: 1}
            - {name: find, type: lookup, connection: db, table: d, keys: n, add: name, cache: "${{ cache }}"}
            - {name: write, type: flat_file_destination, path: "${{ cache }}.csv", columns: name, if_exists: append}
        - {name: change, type: execute_sql, connection: db, sql: update d set name = name || '!'}
files: {shared.csv: "name\nold\nold\nother\n"}
---
options: [-p, cache=full]
files: {full.csv: "name\nold!!\nold!!!\nother!\n"}
