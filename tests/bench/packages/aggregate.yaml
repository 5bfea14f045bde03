# Sum up each customer's orders.
weir: 1
name: aggregate
parameters:
  data: {type: path, required: true}
  out: {type: path, required: true}
tasks:
  - name: aggregate
    type: data_flow
    components:
      - name: orders
        type: flat_file_source
        path: ${{ data }}/orders.csv
        columns: {customer_id: int32, updated_at: timestamp, unit_price: "decimal(10,2)"}
      - name: totals
        type: aggregate
        group_by: [customer_id]
        columns: {orders: count(), total_price: sum(unit_price), last_update: max(updated_at)}
      - {name: write, type: flat_file_destination, path: "${{ out }}/totals.csv"}
