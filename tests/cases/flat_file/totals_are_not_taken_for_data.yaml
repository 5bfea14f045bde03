given: {in.csv: "item,n\nTotal,2\nMug,3\nTotal:,5\n,\n"}
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: flat_file_source, path: in.csv, header: true}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
exit: 1
log: ["in.csv:4: the last row could be data, or the totals of the others", "skip_footer: 1"]
files: {out.csv: null}
---
command: [infer, in.csv]
out: "skip_footer: 0 # ambiguous: line 4 could be totals"
---
replace: {package.yaml: ["header: true", "skip_footer: 0"]}
files: {out.csv: "item,n\nTotal,2\nMug,3\nTotal:,5\n"}
---
replace: {package.yaml: ["skip_footer: 0", "skip_footer: 1"]}
files: {out.csv: "item,n\nTotal,2\nMug,3\n"}
