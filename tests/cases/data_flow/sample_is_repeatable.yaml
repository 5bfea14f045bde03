package: |
  variables: {chosen: 0, others: 0, tenth: 0}
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: count, type: generator_source, rows: 1000}
        - {name: some, type: sample, rows: 3, count_into: {output: chosen, rest: others}}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
        - {name: share, type: sample, input: count, percent: 10%}
        - {name: tally, type: row_count, into: tenth}
    - {name: check, type: assert, that: chosen == 3 && others == 997 && tenth > 70 && tenth < 130}
# No batch size or number of threads may change which they are.
files: {out.csv: "n\n62\n625\n925\n"}
---
replace: {package.yaml: ["rows: 3,", "rows: 3, percent: 1,"]}
exit: 2
log: it needs either 'percent' or 'rows'
