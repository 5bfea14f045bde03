weir: 1
variables: {kept: {type: rows}, count: 0}
connections:
  db: {type: sqlite, path: shop.db}
tasks:
  - name: make
    type: execute_sql
    connection: db
    sql: |
      create table kinds (kind text, label text);
      insert into kinds values ('a', 'first'), ('b', 'second');
      create table notes (id integer);
      create table history (id integer, kind text, valid_from datetime, valid_to datetime)
  - name: flow
    type: data_flow
    delay_validation: true
    components:
      - {name: read, type: flat_file_source, path: orders.csv, columns: {id: int64, kind: string, amount: int32}}
      - {name: copy, type: multicast}
      - {name: derive, type: derived_column, columns: {twice: amount * 2}}
      - {name: convert, type: data_conversion, columns: {twice: int32}}
      - {name: find, type: lookup, connection: db, table: kinds, keys: kind, add: label}
      - {name: some, type: filter, where: amount > 0}
      - {name: all, type: sample, percent: 100}
      - {name: counted, type: row_count, into: count}
      - {name: keep, type: recordset_destination, into: kept}
      - {name: both, type: merge, inputs: [copy, copy], by: id}
      - {name: twice, type: union_all, inputs: [both, copy]}
      - {name: sum, type: aggregate, group_by: kind, columns: {total: sum(amount)}}
      - {name: order, type: sort, by: kind}
      - {name: kinds, type: db_source, connection: db, table: kinds}
      - {name: join, type: merge_join, left: order, right: kinds, keys: kind}
      - {name: store, type: db_destination, connection: db, table: totals, create: true}
      - {name: wide, type: pivot, input: copy, group_by: id, names_from: kind, values_from: amount, columns: [a, b]}
      - {name: long, type: unpivot, columns: [a, b]}
      - {name: write, type: flat_file_destination, path: out.csv}
      - {name: dimension, type: slowly_changing_dimension, input: copy, connection: db, table: history, keys: id,
         history: kind, valid_from: valid_from, valid_to: valid_to}
  - name: again
    type: data_flow
    delay_validation: true
    components:
      - {name: read, type: variable_source, rows: kept, columns: {id: int64}}
      - {name: only, type: select, columns: id}
      - {name: note, type: db_command, connection: db, sql: "insert into notes values (${{ id }})"}
      - {name: make, type: generator_source, rows: 2}
      - {name: split, type: conditional_split, cases: {small: n < 2}}
      - {name: both, type: union_all, inputs: [split.small, split.default]}
      - {name: counted, type: row_count, into: count}
  - name: each_row
    type: foreach
    rows: kept
    as: {first: id}
    delay_validation: true
    tasks: [{name: say, type: log, message: a row}]
