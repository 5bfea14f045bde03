given: {in.csv: "Sales for March\nid,item,n\n1,Mug,2\n2,Pan,3\n"}
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv, header: true}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
files: {out.csv: "id,item,n\n1,Mug,2\n2,Pan,3\n"}
---
given: {in.csv: "# Exported: 2026-03-02\n# Source: till\nid,item,n\n3,Mug,2\n4,Pan,3\n"}
files: {out.csv: "id,item,n\n3,Mug,2\n4,Pan,3\n"}
---
given: {in.csv: "Sales, March 2026\n\nid,item,n\n5,Mug,2\n6,Pan,3\n"}
files: {out.csv: "id,item,n\n5,Mug,2\n6,Pan,3\n"}
---
given: {in.csv: "Details,,Values\nid,item,n\n7,Mug,2\n8,Pan,3\n"}
exit: 2
log: [its first line could be a title, skip_rows]
---
replace: {package.yaml: ['header: true', 'skip_rows: 1']}
files: {out.csv: "id,item,n\n7,Mug,2\n8,Pan,3\n"}
