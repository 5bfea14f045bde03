given:
  in.csv: |
    sold;due;at;clock;price;share;weight
    03/04/26;20260403;03.04.2026 10:30;103000;($1,200.50);12.5%;1.234,5
    31/04/26;;;;;;
    ;;;;;0.125;
    ;;;;$;;
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - name: read
          type: flat_file_source
          path: in.csv
          on_error: redirect
          date_format: {"*": dd/MM/yy, due: yyyyMMdd}
          timestamp_format: dd.MM.yyyy HH:mm
          time_format: HHmmss
          number_format: {price: "$#,##0.00", share: 0.0%}
          decimal_mark: {weight: ","}
          columns: {sold: date, due: date, at: timestamp, clock: time, price: "decimal(8,2)", share: "decimal(4,3)", weight: float64}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
        - {name: bad, type: flat_file_destination, path: bad.csv, if_exists: overwrite, input: read.error, columns: [error_line, error_message], delimiter: "|"}
files:
  out.csv: |
    sold,due,at,clock,price,share,weight
    2026-04-03,2026-04-03,2026-04-03 10:30:00,10:30:00,-1200.50,0.125,1234.5
  bad.csv: |
    error_line|error_message
    3|'31/04/26' is not a valid date in the format 'dd/MM/yy'
    4|'0.125' is not a valid decimal(4,3); the format is '0.0%'
    5|'$' is not a valid decimal(8,2); the format is '$#,##0.00'
---
replace: {package.yaml: ['out.csv,', 'out.csv, columns: [sold, price, weight], delimiter: ";", date_format: d MMM yyyy, decimal_mark: ",", number_format: {price: "#,##0.0"},']}
files: {out.csv: "sold;price;weight\n3 Apr 2026;-1.200,5;1234,5\n"}
---
replace: {package.yaml: ['"#,##0.0"}', '"0"}']}
exit: 1
log: ["the format '0' writes -1200.50 as '-1201', which would not read back the same", on_truncation]
---
replace: {package.yaml: ['due: yyyyMMdd', 'dew: yyyyMMdd']}
exit: 2
log: there is no column 'dew'
---
replace: {package.yaml: ['dew: yyyyMMdd', 'price: yyyyMMdd']}
exit: 2
log: "'date_format' does not apply to 'price', whose type is decimal(8,2)"
