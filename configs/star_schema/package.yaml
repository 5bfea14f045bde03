# Loads a star schema from the shop's database. Each run takes only the orders that are new.
#   weir run shop.yaml && weir run package.yaml
#   weir run shop.yaml -p script=next_day.sql && weir run package.yaml
weir: 1
name: star_schema
variables:
  loaded_to: 0
  newest: 0
connections:
  shop: {type: sqlite, path: shop.db, read_only: true}
  warehouse: {type: sqlite, path: warehouse.db}
tasks:
  - {name: tables, type: execute_sql, connection: warehouse, sql_file: warehouse.sql}

  # The watermark moves in the same transaction as the rows, so none is loaded twice or missed.
  - name: load
    type: sequence
    transaction: required
    delay_validation: true # the tables are made above
    tasks:
      - name: watermark
        type: execute_sql
        connection: warehouse
        sql: select value from watermarks where name = 'orders'
        into: {loaded_to: value}
      - name: newest_order
        type: execute_sql
        connection: shop
        sql: select coalesce(max(id), 0) as id from orders
        into: {newest: id}

      - name: customers
        type: data_flow
        components:
          - {name: read, type: db_source, connection: shop, table: customers}
          - name: dimension
            type: slowly_changing_dimension
            connection: warehouse
            table: dim_customer
            keys: {customer_id: id}
            history: [city]
            overwrite: [name]
            as_of: changed
            valid_from: valid_from
            valid_to: valid_to
            first_from: 1900-01-01
            inferred: is_inferred

      - name: orders
        type: data_flow
        components:
          - name: read
            type: db_source
            connection: shop
            sql: select * from orders where id > ${{ loaded_to }} and id <= ${{ newest }}
          # The version of the customer that held when the order was made.
          - name: customer
            type: lookup
            connection: warehouse
            table: dim_customer
            keys: [customer_id]
            range: {column: ordered, from: valid_from, to: valid_to}
            add: [customer_key]
            on_no_match: insert
            inferred: {is_inferred: "TRUE"}
          - name: write
            type: db_destination
            connection: warehouse
            table: fact_order
            columns: {order_id: id, customer_key: customer_key, ordered: ordered, amount: amount}

      - name: move_watermark
        type: execute_sql
        connection: warehouse
        sql: update watermarks set value = ${{ newest }} where name = 'orders'
