given:
  in.csv: |
    n,amount,day,at
    1.2E+01,(5.00),"Mon, 2 Mar 2026",20260302T101500Z
    １２,5.00-,"March 2nd, 2026","Mon, 02 Mar 2026 10:15:00 GMT"
    12,−5.00,2026年3月2日,2026-03-02T15:45:00+0530
    1.2E+11,1,2026-03-02,
    1,(x),2026-03-02,
    1,1,"Tue, 2 Mar 2026",
    1,1,46083,
    1,$5,,
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv, on_error: redirect, columns: {n: int64, amount: "decimal(4,2)", day: date, at: timestamptz}}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
        - {name: bad, type: flat_file_destination, path: bad.csv, if_exists: overwrite, input: read.error, columns: [error_line, error_message], delimiter: "|"}
files:
  out.csv: |
    n,amount,day,at
    12,-5.00,2026-03-02,2026-03-02 10:15:00+00:00
    12,-5.00,2026-03-02,2026-03-02 10:15:00+00:00
    12,-5.00,2026-03-02,2026-03-02 10:15:00+00:00
  bad.csv: |
    error_line|error_message
    5|'1.2E+11' is not a valid int64: an exponent may hide digits that were lost
    6|'(x)' is not a valid decimal(4,2)
    7|'Tue, 2 Mar 2026' is not a valid date: it is another day of the week
    8|'46083' is not a valid date: it may be a spreadsheet's count of days; save the cells as dates
    9|'$5' is not a valid decimal(4,2): a currency or a unit must be declared in 'number_format'
