example: daily_load
command: [test, package.yaml]
out: 1 passed, 0 failed
files: {warehouse.db: null}
---
package: |
  parameters: {divisor: {type: int32, default: 1}}
  connections: {db: {type: postgres, url: "postgresql://127.0.0.1:1/absent"}}
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: read, type: db_source, connection: db, table: t}
        - {name: half, type: derived_column, columns: {share: n / @divisor}}
        - {name: write, type: db_destination, connection: db, table: u}
given:
  package.test.yaml: |
    tests:
      - name: good <one>
        given: &rows {read: {columns: {n: int32, s: string}, rows: [{n: 4, s: ""}, {n: null}]}}
        parameters: {divisor: 2}
        expect: {write: [{share: 2, s: ""}, {share: null, s: null}]}
      - {name: value, given: *rows, expect: {half: [{share: 2}, {}]}}
      - {name: count, given: *rows, expect: {half: []}}
      - {name: column, given: *rows, expect: {half: [{shar: 4}, {}]}}
      - {name: zero, given: *rows, parameters: {divisor: 0}, expect: {half: []}, fails: zero}
      - {name: no fault, given: *rows, expect: {half: []}, fails: zero}
command: [test, package.yaml, --junit, report.xml]
exit: 1
out:
  - "ok      package.yaml: good <one>"
  - "value: 'half': row 1: column 'share': expected '2', and found '4'"
  - "count: 'half': expected 0 rows, and found 2"
  - "did you mean 'share'?"
  - "ok      package.yaml: zero"
  - "no fault: the flow did not fail"
  - 2 passed, 4 failed
---
package: |
  tasks: [{name: report, type: execute_process, command: [grep, -c, "-E", 'tests="6" failures="4"|name="good &lt;one>"', report.xml], stdout_into: found}, {name: say, type: log, message: "> ${{ found }}"}]
  variables: {found: ""}
said: "2"
---
given: {package.test.yaml: "tests:\n  - {name: a, expects: {}}\n"}
command: [test, package.yaml]
exit: 2
log: ["package.test.yaml:2:15: error: there is no key 'expects'", "did you mean 'expect'?"]
