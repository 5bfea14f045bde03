weir: 1
tasks:
  - {name: touch, type: execute_process, command: [touch, made]}
