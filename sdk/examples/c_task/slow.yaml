weir: 1
tasks:
  - {name: rest, type: pause, length: 1h}
