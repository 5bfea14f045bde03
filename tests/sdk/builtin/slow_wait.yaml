weir: 1
tasks:
  - {name: wait, type: wait_for_file, path: never.csv}
