# The order is stored and its message is posted, or neither is.
weir: 1
connections:
  shop: {type: sqlite, path: shop.db}
tasks:
  - name: order
    type: sequence
    transaction: required
    tasks:
      - name: store
        type: execute_sql
        connection: shop
        sql: create table if not exists orders (item text); insert into orders values ('kettle')
      - {name: tell, type: post, queue: queue, message: A kettle was ordered}
