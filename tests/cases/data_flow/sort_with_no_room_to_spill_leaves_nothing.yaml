environment: {TMPDIR: /dev/null}
package: |
  tasks:
    - name: flow
      type: data_flow
      components:
        - {name: count, type: generator_source, rows: 2000}
        - {name: order, type: sort, by: n desc, max_memory: 4KiB}
        - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
exit: 1
log: set TMPDIR to another folder
files: {out.csv: null}
