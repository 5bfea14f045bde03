create table if not exists watermarks (name text primary key, value integer);
insert or ignore into watermarks values ('orders', 0);
create table if not exists dim_customer (
  customer_key integer primary key, customer_id integer not null, name text, city text,
  valid_from datetime, valid_to datetime, is_inferred boolean);
create table if not exists fact_order (
  order_id integer primary key, customer_key integer not null references dim_customer, ordered datetime, amount decimal(10,2));
