given: {sales.csv: "id\n1\n", products.csv: "id,name\n1,Kettle\n"}
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: sales, type: flat_file_source, path: sales.csv}
        - {name: products, type: flat_file_source, path: products.csv}
        - {name: find, type: lookup, reference: products, keys: {id: id}, add: {product: name}}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
exit: 2
log: "component 'sales': nothing reads it, so its rows would be lost"
---
replace: {package.yaml: ["lookup,", "lookup, input: sales,"]}
files: {out.csv: "id,product\n1,Kettle\n"}
---
replace: {package.yaml: ["overwrite}", "overwrite}\n      - {name: again, type: flat_file_destination, input: sales, path: out.csv, if_exists: overwrite}"]}
exit: 1
log: something else has written 'out.csv' since this task began
files: {out.csv: "id,product\n1,Kettle\n"}
