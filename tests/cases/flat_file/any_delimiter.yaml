given: {in.csv: "id||note||n\n1||a|b||1.5\n2||\"c||d\"||\n3||\"e|\"||-2\n"}
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv, delimiter: "||", columns: {id: int32, note: string, n: "decimal(3,1)"}}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite, delimiter: ".", line_ending: crlf}
files: {out.csv: "id.note.n\r\n1.a|b.\"1.5\"\r\n2.c||d.\r\n3.e|.\"-2.0\"\r\n"}
---
replace: {package.yaml: ['"."', '"||", quote_all: true, bom: true']}
files: {out.csv: "\uFEFF\"id\"||\"note\"||\"n\"\r\n\"1\"||\"a|b\"||\"1.5\"\r\n\"2\"||\"c||d\"||\r\n\"3\"||\"e|\"||\"-2.0\"\r\n"}
---
replace: {package.yaml: ['"||", columns', 'comma, columns']}
command: [validate, package.yaml, --offline]
exit: 2
log: "'comma' cannot be the delimiter"
