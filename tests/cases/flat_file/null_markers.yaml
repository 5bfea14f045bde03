given: {in.csv: "country,n\nNA,NA\n\"NA\",\"NA\"\n\\N, 1\n,2\n\"\",3\n"}
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv, null_values: [NA, '\N'], columns: {country: string, n: int32}}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite, null_value: NA}
files: {out.csv: "country,n\nNA,NA\n\"NA\",NA\nNA,1\nNA,2\n\"\",3\n"}
---
replace: {package.yaml: ['[NA, ''\N'']', '{n: NA}, empty_is_null: false']}
files: {out.csv: "country,n\n\"NA\",NA\n\"NA\",NA\n\\N,1\n\"\",2\n\"\",3\n"}
---
replace: {package.yaml: ['null_value: NA', 'quote: none']}
exit: 1
log: "column 'country': '' would read back as NULL; set 'null_value'"
---
replace: {package.yaml: ['quote: none', 'null_value: {n: "2"}']}
exit: 1
log: "column 'n': '2' would read back as NULL"
