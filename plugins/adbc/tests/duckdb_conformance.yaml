connections:
  db: {type: duckdb, path: conformance.duckdb}
dialect:
  sleep: select count(*) as n from range(100000000000000) where hash(range) = 0
  one_writer: true
  savepoint: false
  limits:
    timestamp(7): ["1678-01-01T00:00:00.0000001", "2261-12-31T23:59:59.9999999"]
