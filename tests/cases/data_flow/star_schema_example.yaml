example: star_schema
command: [run, shop.yaml]
---
sql: {warehouse.db: {"select customer_id, name, is_inferred from dim_customer": "1|Corner Cafe|0;2|Harbor Deli|0;3|NULL|1"}}
---
command: [run, shop.yaml, -p, script=next_day.sql]
---
sql:
  warehouse.db:
    "select customer_id, name, city, date(valid_from), date(valid_to), is_inferred from dim_customer": >-
      1|Corner Cafe|Leeds|1900-01-01|2026-03-02|0;2|Harbour Deli|Hull|1900-01-01|NULL|0;3|Hill
      Bakery|Derby|1900-01-01|NULL|0;1|Corner Cafe|York|2026-03-02|NULL|0
    select order_id, city from fact_order join dim_customer using (customer_key) order by 1: 1|Leeds;2|Hull;3|Derby;4|Leeds;5|York
---
sql: {warehouse.db: {select count(*) from dim_customer: "4", select count(*) from fact_order: "5"}}
