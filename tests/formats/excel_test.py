import re
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
from flows import Flows
from openpyxl.styles import Font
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
        self.fails(SOURCE | {"columns": {"n": "date"}}, "cell A2 has the plain number 7")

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

    def test_a_duration_keeps_its_hours(self):
        hours = [30, 0.5, 1234.25, -2]
        self.save([["a"], *([timedelta(hours=each)] for each in hours)])
        self.assertEqual(
            self.rows(SOURCE | {"columns": {"a": "string"}}),
            [["30:00:00"], ["00:30:00"], ["1234:15:00"], ["-02:00:00"]],
        )
        self.fails(SOURCE | {"columns": {"a": "timestamp"}}, "row 2: column 'a': '30:00:00'")

    def test_a_number_in_a_string_has_no_exponent(self):
        self.save([["a"], [1e-05], [-1.25e-07], [1e16], [-1.23456789012345e22]])
        self.assertEqual(
            [row[0] for row in self.rows(SOURCE | {"columns": {"a": "string"}})],
            ["0.00001", "-0.000000125", "10000000000000000", "-12345678901234500000000"],
        )

    def test_a_row_is_kept_though_the_cells_that_are_read_are_blank(self):
        self.save([["id", "note"], [1, "a"], [2, None], [], [" "], [3, "c"]])
        self.assertEqual(
            self.rows(SOURCE | {"columns": {"note": "string"}}), [["a"], [None], ["c"]]
        )

    def test_a_row_of_nulls_comes_back(self):
        self.write("in.jsonl", '{"a": null}\n{"a": "x"}\n{"a": null}\n')
        source = SOURCE | {"columns": {"a": "string", "b": "int8"}}
        self.flow(
            source | {"type": "json_source", "path": "in.jsonl", "on_missing_column": "ignore"},
            {"type": "excel_destination", "path": "in.xlsx"},
        )
        self.assertEqual(self.rows(source), [[None, None], ["x", None], [None, None]])

    def test_the_only_sheet_with_the_columns_is_read(self):
        def add(*sheets):
            def change(book):
                for rows in sheets:
                    sheet = book.create_sheet()
                    for row in rows:
                        sheet.append(row)

            return change

        data = [HEADER, *CELLS]
        for first in [], [["Read me"]]:
            self.save(first, add([], data, [["Notes"]]))
            self.assertEqual(self.rows(SOURCE), ROWS)
        self.save([], add(CELLS))
        self.assertEqual(self.rows(SOURCE | {"header": False}), ROWS)
        self.save([["Read me"]], add(data, data))
        self.fails(SOURCE, "could be on 'Sheet1' or 'Sheet2'", code=2)
        # A renamed column must not send it to another sheet's rows.
        self.save([[*HEADER[:3], "cost"], *CELLS], add(data))
        self.fails(SOURCE, "no column 'price'", code=2)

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


class Totals(Workbooks):
    """Every formula's saved result is 30."""

    TOP = [["region", "item", "amount"], ["N", "a", 10], ["S", "b", 20]]
    DATA = [["a", 10], ["b", 20]]
    SOURCE = SOURCE | {"columns": {"item": "string", "amount": "int32"}}
    SKIP = SOURCE | {"summary_rows": "skip"}

    def save_below(self, *rows, change=lambda book: None):
        self.save([*self.TOP, *rows], change)
        self.rewrite(lambda text: re.sub(r"</f><v\s*(/>|></v>)", "</f><v>30</v>", text))

    def test_totals_are_refused_or_left_out_or_read(self):
        formulas = [
            "=SUM(C2:C3)",
            "=+SUM($C$2:$C$3)",
            "=ROUND(SUM(C2:C3),2)",
            "=C2+C3",
            "=SUM(C2,C3)",
            "=SUBTOTAL(109,T1[amount])",
        ]
        labels = ["Total", "GRAND TOTAL:", "Sub-total", "Sum", "Gesamt"]
        for row in [
            *([None, None, formula] for formula in formulas),
            *([label, None, 30] for label in labels),
            ["Total", None, "30"],
            ["Total Sales", None, formulas[0]],
            [None, None, formulas[0], "=SUM(D2:D3)"],
        ]:
            with self.subTest(row):
                self.save_below(row)
                self.fails(self.SOURCE, "row 4: it looks like the totals")
                self.assertEqual(self.rows(self.SKIP), self.DATA)
                self.assertIn("in.xlsx, row 4: left out", self.log)
        self.assertEqual(self.rows(self.SOURCE | {"summary_rows": "read"})[2], [None, 30])
        self.assertEqual(self.rows(self.SOURCE | {"range": "A1:C3"}), self.DATA)
        self.fails(self.SOURCE | {"range": "A1:C1000"}, "row 4: it looks like the totals")

    def test_whatever_follows_them(self):
        def pad(book):
            for row in range(40, 3000):
                book.active.cell(row, 1).font = Font(bold=True)

        notes = [[f"Note {number}"] for number in range(20)]
        self.save_below(["Total", None, 30], *notes, ["E", "c", 5], ["W"], [], ["End"], change=pad)
        kept = [*self.DATA, ["c", 5], [None, None]]
        self.assertEqual(self.rows(self.SKIP), kept)
        self.assertEqual(self.rows(self.SOURCE | {"on_error": "redirect"}), kept)
        self.assertEqual([row["error_line"] for row in self.bad_rows], [*range(4, 25), 28])

    def test_a_row_that_may_be_data_is_never_left_out_on_a_guess(self):
        for row, label in [
            (["Total Sales", None, 30], "total sales"),
            (["North Total", "EUR", 30, None], "North Total"),
            (["N", "Total", 30], "Total"),
            ([3, "Total", 30], "Total"),
        ]:
            with self.subTest(row):
                self.save_below(row, change=lambda book: book.active.cell(1, 4, "note"))
                self.fails(self.SKIP, "row 4: it may be the totals")
                self.assertEqual(self.rows(self.SKIP | {"totals_labels": [label]}), self.DATA)
                self.assertEqual(self.rows(self.SKIP | {"totals_labels": ["All"]})[2], row[1:3])
        self.save_below(["Total", None, 30])
        self.fails(self.SKIP | {"range": "B1"}, "row 4: it may be the totals")

    def test_data_that_is_a_little_like_them(self):
        for row in [
            ["Total Energies", "c", 30],
            ["Dim Sum", None, 30],
            ["E", "Total Care toothpaste", 30],
            ["E", "c", "=C3+D4", 10],
            ["E", "c", "=C3+10"],
            ["E", "c", "=MAX(C$2:C3)+1"],
            ["E", "c", "=SUM(Other!C2:C3)+SUM('C2:C3'!A1:A2)"],
            ["E", "c", "=SUM(T1[[#This Row],[a]:[b]])"],
            ["E", "c", 30, None, "=SUM(E1:E3)"],
        ]:
            with self.subTest(row):
                self.save_below(row)
                self.assertEqual(self.rows(self.SOURCE), [*self.DATA, [row[1], 30]])
