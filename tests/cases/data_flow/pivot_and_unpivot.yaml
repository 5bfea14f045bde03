given: {in.csv: "shop,q1,q2\nb,1,2.5\na,,4\n"}
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv, columns: {shop: string, q1: int32, q2: "decimal(4,1)"}}
        - {name: long, type: unpivot, columns: {first: q1, second: q2}, names_to: quarter}
        - {name: rows, type: flat_file_destination, input: long, path: rows.csv, if_exists: overwrite}
        - {name: wide, type: pivot, input: long, group_by: shop, names_from: quarter, values_from: value, columns: {q1: first, q2: second}}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
files:
  rows.csv: "shop,quarter,value\nb,first,1.0\nb,second,2.5\na,second,4.0\n"
  out.csv: "shop,q1,q2\na,,4.0\nb,1.0,2.5\n"
---
given: {in.csv: "shop,year,n\na,2025,1\na,2024,2\na,2025,3\nb,2026,4\n"}
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv, columns: {shop: string, year: int32, n: int32}}
        - {name: wide, type: pivot, group_by: shop, names_from: year, values_from: n, columns: [2025, 2026], on_error: redirect}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
        - {name: bad, type: flat_file_destination, input: wide.error, path: bad.csv, if_exists: overwrite}
files:
  out.csv: "shop,2025,2026\na,1,\nb,,4\n"
  bad.csv: |
    shop,year,n,error_column,error_message
    a,2024,2,,year = 2024 is not among the pivot's 'columns'
    a,2025,3,,year = 2025 comes twice in its group; put an aggregate before the pivot
