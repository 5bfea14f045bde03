# Write the orders as Parquet, with their types.
weir: 1
name: to_parquet
parameters:
  data: {type: path, required: true}
  out: {type: path, required: true}
tasks:
  - name: load
    type: data_flow
    components:
      - name: orders
        type: flat_file_source
        path: ${{ data }}/orders.csv
        columns:
          order_id: int64
          customer_id: int32
          order_date: date
          updated_at: timestamp
          quantity: int32
          unit_price: decimal(10,2)
          discount: decimal(4,2)
          status: string
          country: string
          sku: string
          product: string
          comment: string
      - name: write
        type: parquet_destination
        path: ${{ out }}/orders.parquet
