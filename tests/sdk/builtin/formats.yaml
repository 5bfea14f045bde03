weir: 1
tasks:
  - name: write
    type: data_flow
    components:
      - {name: count, type: generator_source, rows: 3}
      - {name: a, type: excel_destination, path: out/n.xlsx}
      - {name: b, type: json_destination, input: count, path: out/n.json}
      - {name: c, type: xml_destination, input: count, path: out/n.xml}
  - name: read
    type: sequence
    delay_validation: true
    tasks:
      - name: flow
        type: data_flow
        components:
          - {name: a, type: excel_source, path: out/n.xlsx, columns: {n: int64}}
          - {name: b, type: json_source, path: out/n.json, columns: {n: int64}}
          - {name: c, type: xml_source, path: out/n.xml, columns: {n: int64}}
          - {name: all, type: union_all, inputs: [a, b, c]}
          - {name: write, type: json_destination, path: all.json}
      - {name: check, type: xml, path: out/n.xml}
      - {name: each, type: foreach, nodes: {path: out/n.xml, xpath: //n}, as: n, tasks: [{name: say, type: log, message: a node}]}
      - {name: pack, type: archive, operation: pack, source: out, destination: out.zip}
