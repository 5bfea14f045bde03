weir: 1
parameters: {numeral: {type: string, default: MCMXCIV}}
variables: {year: 0}
tasks:
  - {name: read, type: from_roman, numeral: "${{ numeral }}", into: year}
  - {name: say, type: log, message: "The year is ${{ year }}"}
