"""Workbooks to and from LibreOffice."""

import subprocess

import excel_test
from excel_test import CELLS, HEADER, ROWS, SOURCE


class LibreOffice(excel_test.Workbooks):
    def convert(self, name, kind):
        profile = f"-env:UserInstallation={self.home.as_uri()}"
        command = [
            "soffice",
            profile,
            "--headless",
            "--convert-to",
            kind,
            "--outdir",
            "saved",
            name,
        ]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def test_its_workbook_is_read_with_what_its_formulas_give(self):
        self.save(
            [
                HEADER,
                CELLS[0],
                ["=A2+1", CELLS[1][1], '=""', "=0.1+0.2"],
                [None] * 3 + ["=ROUND(SUM(D2:D3),2)"],
            ]
        )
        self.convert("in.xlsx", "xlsx")
        self.assertEqual(
            self.rows(SOURCE | {"path": "saved/in.xlsx", "on_error": "redirect"}), ROWS
        )
        self.assertIn("totals", self.bad_rows[0]["error_message"])

    def test_it_reads_ours_and_text_stays_text(self):
        self.write("in.csv", "order_id,sold,item,price\n1,2026-03-02,=1+1,19.90\n,,é,\n")
        self.flow(
            SOURCE | {"type": "flat_file_source", "path": "in.csv"},
            {"type": "excel_destination", "path": "out.xlsx"},
        )
        self.convert("out.xlsx", "csv:Text - txt - csv (StarCalc):44,34,76")
        self.assertEqual(self.read("saved/out.csv"), self.read("in.csv").replace("19.90", "19.9"))
