import re
import zipfile
from datetime import date, datetime, time

import openpyxl
from flows import Flows
from openpyxl.utils.datetime import CALENDAR_MAC_1904

COLUMNS = {"order_id": "int32", "sold": "date", "item": "string", "price": "decimal(10,2)"}
SOURCE = {"type": "excel_source", "path": "in.xlsx", "columns": COLUMNS}
HEADER = list(COLUMNS)
CELLS = [[1, date(2026, 3, 2), "Café <&>", 19.9], [2, date(2026, 3, 3), None, 0.1 + 0.2]]
ROWS = [[1, "2026-03-02", "Café <&>", "19.90"], [2, "2026-03-03", None, "0.30"]]
SHEET = "xl/worksheets/sheet1.xml"


class Workbooks(Flows):
    def save(self, rows, change=lambda book: None):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        change(book)
        book.save(self.folder / "in.xlsx")

    def rewrite(self, change):
        with zipfile.ZipFile(self.folder / "in.xlsx") as book:
            parts = {name: book.read(name).decode() for name in book.namelist()}
        with zipfile.ZipFile(self.folder / "in.xlsx", "w") as book:
            for name, text in parts.items():
                book.writestr(name, change(text) if name == SHEET else text)


class Excel(Workbooks):
    def test_every_type_comes_back(self):
        self.round_trip("excel", "all.xlsx", ["\x00\x1f\uffff"])
        sheet = openpyxl.load_workbook(self.folder / "all.xlsx").active
        self.assertEqual((sheet["P4"].value, sheet["P4"].data_type), ("=1+1", "s"))
        self.assertEqual(
            [sheet[cell].value for cell in ("I5", "H3", "D3", "B2")],
            [datetime(2026, 3, 2), 19.9, "9223372036854775807", True],
        )

    def test_each_way_of_saving_gives_the_same_rows(self):
        texts = [["1", "2 March 2026", "Café <&>", "19.90"], [" 2", "2026/03/03", None, "0.3"]]
        for rows in [
            [HEADER, *CELLS],
            [HEADER, *texts],
            [
                ["Sales in March"],
                [],
                ["item", "x"],
                [" Order ID", "SOLD", "Item", "Price"],
                [],
                *CELLS,
                [None],
            ],
            [[None, *reversed(row), "more"] for row in [HEADER, *CELLS]],
        ]:
            self.save(rows)
            self.assertEqual(self.rows(SOURCE), ROWS, rows)
        self.save([HEADER, *CELLS], lambda book: setattr(book, "epoch", CALENDAR_MAC_1904))
        self.assertEqual(self.rows(SOURCE), ROWS)
        self.rewrite(
            lambda text: re.sub(r"<(/?)(?=\w)", r"<\1x:", text).replace("xmlns=", "xmlns:x=")
        )
        self.assertEqual(self.rows(SOURCE), ROWS)

    def test_sheet_and_range(self):
        def add_sheets(book):
            book.create_sheet("Hidden", 0).sheet_state = "hidden"
            book.create_sheet("March").append([9, 8])

        self.save([HEADER, *CELLS], add_sheets)
        self.assertEqual(self.rows(SOURCE | {"range": "A1:D2"}), ROWS[:1])
        bare = SOURCE | {"sheet": "march", "header": False, "range": "B1", "columns": {"n": "int8"}}
        self.assertEqual(self.rows(bare), [[8]])
        self.fails(SOURCE | {"sheet": "Marhc"}, "did you mean 'March'?", code=2)
        self.fails(SOURCE | {"columns": {"prize": "int8"}}, "did you mean 'price'?", code=2)

    def test_a_cell_is_converted_or_its_row_is_bad(self):
        cells = [7, "7", "seven", 7.5, "#N/A", "=3+4", date(2026, 3, 2)]
        self.save([["n"], *([cell] for cell in cells)])
        source = SOURCE | {"columns": {"n": "int32"}}
        self.assertEqual(
            self.rows(source | {"on_error": "redirect", "on_truncation": "redirect"}), [[7], [7]]
        )
        self.assertEqual([row["error_line"] for row in self.bad_rows], [4, 5, 6, 7, 8])
        self.assertIn(
            "cell A7 has a formula that was never calculated", self.bad_rows[3]["error_message"]
        )
        self.fails(source, "in.xlsx, row 4: column 'n': 'seven' is not a valid int32")
        self.fails(SOURCE | {"columns": {"n": "date"}}, "'7' is not a valid date")

    def test_a_string_is_what_the_cell_means(self):
        cells = [
            501,
            0.1 + 0.2,
            True,
            date(1900, 2, 28),
            datetime(2026, 3, 2, 10, 11, 12),
            time(8, 30),
            1.5,
        ]

        def set_formats(book):
            book.active["A2"].number_format = "00000"
            book.active["A8"].number_format = '[Red]0.00 "days";\\h0_d'

        self.save([["a"], *([cell] for cell in cells)], set_formats)
        self.assertEqual(
            [row[0] for row in self.rows(SOURCE | {"columns": {"a": "string"}})],
            ["00501", "0.3", "true", "1900-02-28", "2026-03-02 10:11:12", "08:30:00", "1.5"],
        )

    def test_totals_are_not_loaded_as_a_row(self):
        source = SOURCE | {"columns": {"item": "string", "n": "int32"}}
        self.save([["item", "n"], ["Total", 1], ["b", 2], ["Total:", 3]])
        self.fails(source, "row 4: it looks like the totals")
        self.assertEqual(self.rows(source | {"range": "A1:B3"}), [["Total", 1], ["b", 2]])

    def test_rows_without_numbers_are_counted(self):
        self.flow(
            {"type": "generator_source", "rows": 20000},
            {"type": "excel_destination", "path": "in.xlsx"},
        )
        source = SOURCE | {"columns": {"n": "int64"}, "header": False, "range": "A19000:A19001"}
        self.assertEqual(self.rows(source), [[18999], [19000]])

    def test_a_damaged_or_other_file_is_refused(self):
        self.save([HEADER, *CELLS * 200])
        self.rewrite(lambda text: text)
        whole = (self.folder / "in.xlsx").read_bytes()
        for data, words in [
            (whole[:-200], "not a whole .xlsx"),
            (b"a,b\n" * 9, "not a whole .xlsx"),
            (whole.replace(b"<v>19.9<", b"<v>29.9<", 1), "damaged"),
        ]:
            (self.folder / "in.xlsx").write_bytes(data)
            self.fails(SOURCE, words, code=2)

    def test_what_a_sheet_cannot_hold_is_refused(self):
        out = {"type": "excel_destination", "path": "out.xlsx"}
        self.flow({"type": "generator_source", "rows": 1048576}, out, code=1)
        self.assertIn("1,048,575 rows", self.log)
        self.write("in.csv", "a\n" + "x" * 32768)
        self.flow({"type": "flat_file_source", "path": "in.csv"}, out, code=1)
        self.assertIn("32,767 characters", self.log)
        self.assertFalse((self.folder / "out.xlsx").exists())

    def test_one_that_an_earlier_task_makes(self):
        self.save([HEADER, *CELLS])
        components = [
            SOURCE | {"name": "read", "path": "copy.xlsx"},
            {"name": "write", "type": "json_destination", "path": "out.jsonl"},
        ]
        load = {"name": "load", "type": "data_flow", "components": components}
        copy = {
            "type": "file_system",
            "operation": "copy",
            "source": "in.xlsx",
            "destination": "copy.xlsx",
        }
        self.task(copy, then=[load], code=2)
        self.assertIn("delay_validation", self.log)
        self.task(copy, then=[load | {"delay_validation": True}])
        self.assertEqual(len(self.lines("out.jsonl")), 2)
