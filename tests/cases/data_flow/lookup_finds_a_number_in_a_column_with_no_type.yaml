given: {in.csv: "k\n1\na\n01\n"}
given_sql: {a.db: "create table r (k, v integer); insert into r values (1, 10), ('a', 20)"}
package: |
  connections: {db: {type: sqlite, path: a.db}}
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv}
        - {name: find, type: lookup, connection: db, table: r, keys: k, add: v, cache: partial, on_no_match: ignore}
        - {name: write, type: flat_file_destination, path: out.csv}
files: {out.csv: "k,v\n1,10\na,20\n01,\n"}
