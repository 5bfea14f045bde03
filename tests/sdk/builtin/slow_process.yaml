weir: 1
tasks:
  - {name: sleep, type: execute_process, command: [sleep, "600"]}
