-- The shop's own database, as it is on the first night.
create table if not exists customers (id integer primary key, name text, city text, changed datetime);
create table if not exists orders (id integer primary key, customer_id integer, ordered datetime, amount decimal(10,2));
insert or ignore into customers values
  (1, 'Corner Cafe', 'Leeds', '2026-03-01 08:00:00'),
  (2, 'Harbor Deli', 'Hull', '2026-03-01 09:00:00');
-- Customer 3 has ordered before its own row has arrived.
insert or ignore into orders values
  (1, 1, '2026-03-01 10:00:00', 12.50),
  (2, 2, '2026-03-01 11:00:00', 7.25),
  (3, 3, '2026-03-01 12:00:00', 30.00);
