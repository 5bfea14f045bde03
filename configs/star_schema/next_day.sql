update customers set city = 'York', changed = '2026-03-02 09:00:00' where id = 1;
update customers set name = 'Harbour Deli', changed = '2026-03-02 09:30:00' where id = 2;
insert or ignore into customers values (3, 'Hill Bakery', 'Derby', '2026-03-02 10:00:00');
insert or ignore into orders values
  (4, 1, '2026-03-02 08:00:00', 5.00),
  (5, 1, '2026-03-02 12:00:00', 8.00);
