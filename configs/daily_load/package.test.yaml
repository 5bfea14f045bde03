# weir test package.yaml
tests:
  - name: a sale is priced
    variables: {file: inbox/any.csv}
    given:
      read:
        - {id: 1, sold: 2026-03-02, item: Whisk, quantity: 3, price: 4.50}
    expect:
      priced:
        - {id: 1, total: 13.5}
