# Put the orders in order.
weir: 1
name: sort
parameters:
  data: {type: path, required: true}
  out: {type: path, required: true}
tasks:
  - name: sort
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
      - {name: order, type: sort, by: [country, updated_at, order_id]}
      - {name: write, type: flat_file_destination, path: "${{ out }}/sorted.csv"}
