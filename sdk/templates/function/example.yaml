weir: 1
tasks:
  - {name: say, type: log, message: 'It has ${{ MY_PLUGIN("café") }} bytes'}
