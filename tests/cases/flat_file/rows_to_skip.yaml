given:
  in/a.csv: "Export \"of today\r\nid,kg,x\r\nid,kg\r\n-,kg\r\n1, 5 \r\n2,\" 6\"\r\nTotal,11\r\n\r\nEnd\r\n\r\n"
  in/b.csv: "\n\nid,kg\n\n3,\"7\n\"\n4,8\nTotal,15\nEnd"
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: "in/[ab].csv", skip_rows: 2, skip_after_header: 1, skip_footer: 2, trim: true, file_column: file, line_column: line}
        - {name: short, type: derived_column, columns: {file: FILE_NAME(file)}}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
files: {out.csv: "id,kg,file,line\n1,5,a.csv,5\n2, 6,a.csv,6\n3,\"7\n\",b.csv,5\n4,8,b.csv,7\n"}
---
replace: {package.yaml: ['line_column: line', 'line_column: id']}
exit: 2
log: there would be two columns named 'id'
