given: {in.csv: "id,city\n1,York\n2,Hull\n"}
given_sql:
  a.db: >
    create table d (id integer, city text, f datetime, u datetime, guess boolean, primary key (id, f));
    insert into d values (1, 'Leeds', '2020-01-01T00:00:00', '9999-12-31', 0), (2, null, null, null, 1);
    create table shouts (id integer, city text);
    create trigger shout after insert on shouts begin update shouts set city = upper(city); end
package: |
  connections: {db: {type: sqlite, path: a.db}}
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv}
        - {name: d, type: slowly_changing_dimension, connection: db, table: d, keys: id, history: city, valid_from: f, valid_to: u,
           first_from: 1900-01-01, open_end: 9999-12-31, inferred: guess}
sql:
  a.db:
    "select id, city, f < '2021-01-01', u >= '9999-12-31' from d order by 1, f": 1|Leeds|1|0;1|York|0|1;2|Hull|1|1
---
package: |
  connections: {db: {type: sqlite, path: a.db}}
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv}
        - {name: d, type: slowly_changing_dimension, connection: db, table: shouts, keys: id, overwrite: city}
exit: 1
log: "after writing the member with id = 1: 'city' was given 'York', and gives back 'YORK'"
sql: {a.db: {select count(*) from shouts: "0"}}
