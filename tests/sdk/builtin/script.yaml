weir: 1
connections:
  db: {type: sqlite, path: shop.db}
tasks:
  - {name: make, type: script, connection: db, code: sql("create table t (n)")}
