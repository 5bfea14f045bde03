given: {in.csv: "id,price,day,code\n1,\"1,5\",03/04/2026,00420\n2,1.234,01/01/2026,x\n3,2,31/04/2026,x\n4,,,toolong\n"}
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv}
        - name: typed
          type: data_conversion
          columns: {id: int16, price: "decimal(5,2)", day: date, code: string(5)}
          as: {price: amount}
          date_order: dmy
          on_error: redirect
          on_truncation: redirect
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
        - {name: bad, type: flat_file_destination, input: typed.error, path: bad.csv, columns: [id, error_column]}
files:
  out.csv: "id,price,day,code,amount\n1,\"1,5\",2026-04-03,00420,1.50\n"
  bad.csv: "id,error_column\n2,price\n3,day\n4,code\n"
