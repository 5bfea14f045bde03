weir: 1
tasks:
  - {name: say, type: log, message: called}
