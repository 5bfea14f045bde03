weir: 1
connections:
  db: {type: sqlite, path: shop.db}
tasks:
  - name: count
    type: execute_sql
    connection: db
    sql: with recursive n(i) as (values (1) union all values (1) union all select i from n) select count(*) from n
