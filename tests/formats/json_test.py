import json

from flows import Flows

COLUMNS = {"order_id": "int32", "item": "string"}
SOURCE = {"type": "json_source", "path": "in.json", "columns": COLUMNS}
RECORDS = [{"order_id": 1, "item": 'a "]},\\ é'}, {"order_id": 2, "item": None}]
ROWS = [list(record.values()) for record in RECORDS]


class Json(Flows):
    def test_every_type_comes_back(self):
        for name in "all.json", "all.jsonl":
            self.round_trip("json", name, ["\x00\x1f\uffff"])
        self.assertEqual(
            json.loads(self.read("all.json"), parse_float=str), self.lines("all.jsonl")
        )

    def test_no_rows_are_still_json(self):
        self.flow(
            {"type": "generator_source", "rows": 0}, {"type": "json_destination", "path": "in.json"}
        )
        self.assertEqual(json.loads(self.read("in.json")), [])
        self.assertEqual(self.rows(SOURCE), [])

    def test_each_way_of_saving_gives_the_same_rows(self):
        lines = [json.dumps(record) for record in RECORDS]
        for text in [
            json.dumps(RECORDS),
            "\ufeff" + json.dumps(RECORDS, indent=2, ensure_ascii=False).replace("\n", "\r\n"),
            "\n".join(lines),
            "\n" + "\r\n\r\n".join(lines) + "\r\n",
            "".join(lines),
            "\r".join(lines),
            "".join(json.dumps(record, indent=1) for record in RECORDS),
            json.dumps(RECORDS).replace("order_id", "Order ID").replace("item", "\\u0049tem"),
            json.dumps(
                [{"x": [{"item": 9}], "item": ROWS[0][1], "order_id": "1"}, {"order_id": 2.0}]
            ),
        ]:
            self.write("in.json", text)
            self.assertEqual(self.rows(SOURCE), ROWS, text)

    def test_a_large_file_with_long_values_around_its_list(self):
        records = [{"order_id": number, "item": '\\"' * (number % 97)} for number in range(30000)]
        junk = {"a": ['\\"[' * 200000, 1]}
        self.write(
            "in.json", json.dumps({"m": junk, "data": {"n": 5, "Orders": records, "z": junk}})
        )
        rows = self.rows(SOURCE | {"rows": "data/orders"})
        self.assertEqual(rows, [list(record.values()) for record in records])

    def test_paths_and_a_list_within_each_record(self):
        self.write(
            "in.json",
            json.dumps(
                [
                    {
                        "lines": [{"sku": "a"}, {"sku": "b"}],
                        "id": 1,
                        "to": {"city": "Oslo"},
                        "tags": ["x", 2],
                    },
                    {"id": 2, "lines": [], "to": None, "more": {"a": [1]}},
                ]
            ),
        )
        columns = {
            "id": "int32",
            "sku": "string",
            "city": "string",
            "tag": "int8",
            "more": "string",
        }
        paths = {"sku": "lines/sku", "city": "to/city", "tag": "tags/1"}
        source = SOURCE | {"columns": columns, "from": paths}
        self.assertEqual(
            self.rows(source | {"unnest": "lines"}),
            [
                [1, "a", "Oslo", 2, None],
                [1, "b", "Oslo", 2, None],
                [2, None, None, None, '{"a": [1]}'],
            ],
        )
        self.fails(source, "set 'unnest'")

    def test_a_bad_line_is_a_bad_row(self):
        bad = [
            '{"order_id": "x"}',
            '{"order_id": 1.5}',
            '{"order_id": 1, "item": "a',
            "7",
            '{"item": nul}',
            '{"order_id": 1}{"order_id": 2}',
            '{"order_id": 1, "ORDER_ID": 2}',
            '{"order_id": 1 "item": ""}',
        ]
        self.write("in.jsonl", "\n".join([*bad, json.dumps(RECORDS[0])]))
        source = SOURCE | {"path": "in.jsonl"}
        self.assertEqual(
            self.rows(source | {"on_error": "redirect", "on_truncation": "redirect"}), ROWS[:1]
        )
        self.assertEqual([row["error_line"] for row in self.bad_rows], list(range(1, len(bad) + 1)))
        self.fails(source, "in.jsonl:1: column 'order_id': 'x' is not a valid int32")

    def test_a_file_that_is_cut_anywhere_is_refused(self):
        text = json.dumps({"rows": [{"order_id": 1, "item": "a"}], "n": 1}, separators=(",", ":"))
        for size in range(len(text)):
            self.write("in.json", text[:size])
            self.fails(SOURCE | {"rows": "rows"}, "in.json")

    def test_a_slip_in_a_name_loses_nothing(self):
        self.write("in.json", json.dumps({"data": RECORDS}))
        self.fails(SOURCE, "set 'rows'")
        self.fails(SOURCE | {"rows": "dta"}, "it has no 'dta'")
        slip = SOURCE | {"rows": "data", "columns": {"order_id": "int32", "iten": "string"}}
        self.fails(slip, "has 'iten'")
        self.assertEqual(self.rows(slip | {"on_missing_column": "ignore"}), [[1, None], [2, None]])

    def test_what_is_not_utf8_is_refused(self):
        (self.folder / "in.json").write_bytes(json.dumps(RECORDS).encode("utf-16"))
        self.fails(SOURCE, "UTF-8")
        (self.folder / "in.json").write_bytes(b'[{"order_id": 1, "item": "\xe9"}]')
        self.fails(SOURCE, "not valid UTF-8")

    def test_a_decimal_mark_is_only_for_text(self):
        self.write("in.json", '[{"a": 1.5}, {"a": "1,234"}, {"a": 1e2}]')
        source = SOURCE | {"columns": {"a": "decimal(6,3)"}}
        self.fails(source, "decimal_mark")
        self.assertEqual(
            self.rows(source | {"decimal_mark": ","}), [["1.500"], ["1.234"], ["100.000"]]
        )
