connections:
  db: {type: odbc, connection_string: "Driver=SQLite3;Database=conformance.db"}
dialect:
  sleep: with recursive n (i) as (select 1 union all select i from n) select count(*) as n from n
  one_writer: true
