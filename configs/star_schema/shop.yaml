# Stands in for the shop: makes its database, and with -p script=next_day.sql lets a day pass.
weir: 1
parameters:
  script: {default: source.sql}
connections:
  shop: {type: sqlite, path: shop.db}
tasks:
  - {name: fill, type: execute_sql, connection: shop, sql_file: "${{ script }}"}
