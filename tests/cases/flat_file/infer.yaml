given:
  in.csv: |
    Order ID;zip;price;sold;due;n;at;ok;phone
    1;00420;1.234,50;13/04/2026;03/04/2026;1,234;2026-03-02T10:00:00Z;TRUE;+4420
    2;10115;n/a;01/05/2026;01/05/2026;5;2026-03-02T10:00:00+01:00;false
command: [infer, in.csv]
out: |
  delimiter: ";"
  on_short_row: pad # line 3 has too few fields
  decimal_mark: ","
  date_order: dmy
  null_values: {price: "n/a"}
  columns:
    "Order ID": int64
    zip: string
    price: decimal(18,2)
    sold: date
    due: string # ambiguous: in '03/04/2026' the day or the month could come first; give --date-order
    n: string # ambiguous: the mark in '1,234' could separate decimals or thousands; give --decimal-mark
    at: timestamptz
    ok: bool
    phone: string
---
command: [infer, in.csv, --date-order, dmy, --decimal-mark, ","]
out: "  due: date\n  n: decimal(18,3)\n"
---
given: {in.csv: "1,\"a \\\"b\\\"\"\n2,c\n"}
command: [infer, in.csv, --no-header]
out: "header: false\nescape: \"\\\\\"\ncolumns:\n  column_1: int64\n  column_2: string\n"
---
given: {in.csv: "a,b\n1,2\n3,4\n5,6,7\n"}
command: [infer, in.csv]
exit: 2
log: "in.csv:4: the row has 3 fields where 2 were expected"
---
given: {in.csv: !!binary YQpjYWbpCg==}
exit: 2
command: [infer, in.csv]
log: ["in.csv:2: 'caf\\xE9' is not UTF-8", --encoding]
