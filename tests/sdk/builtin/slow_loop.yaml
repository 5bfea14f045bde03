weir: 1
variables: {n: 0}
tasks:
  - {name: spin, type: for, while: n == 0, tasks: [{name: stay, type: expression, set: {n: 0}}]}
