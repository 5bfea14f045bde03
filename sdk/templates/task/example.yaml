weir: 1
tasks:
  - {name: greet, type: my_plugin, guest: reader}
