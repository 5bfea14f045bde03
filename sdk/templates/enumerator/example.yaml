weir: 1
tasks:
  - name: each_word
    type: foreach
    my_plugin: north south
    as: word
    tasks:
      - {name: say, type: log, message: "Going ${{ word }}"}
