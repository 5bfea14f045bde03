given:
  in.csv: "n\n-5\n0\n9\n10\n25\n"
  bands.csv: "low,high,band\n10,20,high\n,0,below\n0,10,low\n5,5,never\n"
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: bands, type: flat_file_source, path: bands.csv, columns: {low: int64, high: int64, band: string}}
        - {name: read, type: flat_file_source, path: in.csv, columns: {n: int32}}
        - {name: find, type: lookup, reference: bands, range: {column: n, from: low, to: high}, add: band, on_no_match: ignore}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
files: {out.csv: "n,band\n-5,below\n0,low\n9,low\n10,high\n25,\n"}
---
replace: {package.yaml: ["to: high", "to: high, includes_to: true"]}
exit: 1
log: "'bands' has ranges that overlap: low = NULL, high = 0; and low = 0, high = 10"
---
replace: {package.yaml: ["add: band", "add: band, on_duplicate: first"]}
files: {out.csv: "n,band\n-5,below\n0,below\n9,low\n10,high\n25,\n"}
