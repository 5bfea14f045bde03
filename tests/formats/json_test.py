import json

from flows import Flows

COLUMNS = {"order_id": "int32", "item": "string"}
SOURCE = {"type": "json_source", "path": "in.json", "columns": COLUMNS}
RECORDS = [{"order_id": 1, "item": 'a "]},\\ é'}, {"order_id": 2, "item": None}]
ROWS = [list(record.values()) for record in RECORDS]
LINES = SOURCE | {
    "columns": {"id": "int32", "sku": "string"},
    "from": {"sku": "lines/sku"},
    "unnest": "lines",
}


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
            '{"order_id": 1, "order_id": 2}',
            '{"Order ID": 1, "ORDER_ID": 2}',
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

    def test_each_file_must_have_the_columns(self):
        self.write("1.json", json.dumps(RECORDS))
        self.write("2.json", '[{"order_id": 3, "article": "c"}]')
        source = SOURCE | {"path": "?.json"}
        self.fails(source, "2.json has 'item'")
        source["on_missing_column"] = "ignore"
        self.assertEqual(self.rows(source), [*ROWS, [3, None]])
        self.write("2.json", '{"error": "rate limited"}')
        self.fails(source, "2.json:1: it has none of the columns")

    def test_a_record_with_none_of_the_columns_is_a_bad_row(self):
        self.write("in.json", '{"order_id": 1, "item": "a"}\n{"count": 1}\n{}\n{"item": null}')
        self.assertEqual(self.rows(SOURCE | {"on_error": "redirect"}), [[1, "a"], [None, None]])
        self.assertEqual([row["error_line"] for row in self.bad_rows], [2, 3])

    def test_the_exact_name_beats_one_like_it(self):
        records = [
            '{"_id": {"$oid": "9"}, "id": 1, "sku": "a"}',
            '{"ID": 9, "Id": 9, "id": 2}',
            '{"id": 3, "@id": 9, "ID": 9}',
            '{"_id": 9, "sku": "d"}',
        ]
        self.write("in.json", "\n".join(records))
        source = SOURCE | {"columns": {"id": "int32", "sku": "string"}}
        self.assertEqual(self.rows(source), [[1, "a"], [2, None], [3, None], [None, "d"]])
        exact, loose = '"lines": [{"sku": "a"}]', '"Lines": [{"sku": "x"}]'
        self.write("in.json", f'{{"id": 1, {exact}, {loose}}}{{"id": 2, {loose}, {exact}}}')
        self.assertEqual(self.rows(LINES), [[1, "a"], [2, "a"]])

    def test_what_is_unnested_must_be_a_list_or_one_element(self):
        good = [[{"sku": "a"}], {"sku": "b"}, None, {}]
        bad = [{"0": {"sku": "c"}}, '[{"sku": "d"}]', 5, ["e"], [[{"sku": "f"}]]]
        records = [{"id": number, "lines": each} for number, each in enumerate(good + bad)]
        self.write("in.json", json.dumps(records))
        self.assertEqual(
            self.rows(LINES | {"on_error": "redirect"}), [[0, "a"], [1, "b"], [2, None], [3, None]]
        )
        self.assertEqual([row["id"] for row in self.bad_rows], list("45678"))

    def test_a_list_may_be_empty_in_every_record(self):
        self.write("in.json", '[{"id": 1, "lines": [], "x": 1}, {"id": 2, "lines": null}]')
        self.assertEqual(self.rows(LINES), [[1, None], [2, None]])
        for rest in '"lines": [{"code": "a"}]', '"items": [{"sku": "a"}]':
            self.write("in.json", f'[{{"id": 1, {rest}}}]')
            self.fails(LINES, "has 'lines/sku'")

    def test_null_in_place_of_the_records(self):
        source = SOURCE | {"rows": "data/orders"}
        for text in '{"data": null}', '{"data": {"orders": null } }':
            self.write("in.json", text + json.dumps({"data": {"orders": RECORDS}}))
            self.assertEqual(self.rows(source), ROWS)
        for text in '{"data": null, "errors": ["denied"]}', '{"ok": false, "data": null}':
            self.write("in.json", text)
            self.fails(source, "set null_is_empty: true")
            self.assertEqual(self.rows(source | {"null_is_empty": True}), [])
