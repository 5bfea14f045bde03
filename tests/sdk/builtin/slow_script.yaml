weir: 1
tasks:
  - {name: spin, type: script, code: "while True: pass"}
