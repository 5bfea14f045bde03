"""Runs flows from a source to JSON Lines, and every type through a format and back."""

import json
from typing import Any

from recorded import Case

Keys = dict[str, Any]

# Each type, with values at its limits.
VALUES = {
    "bool": ["true", "false"],
    "int8": ["-128", "127"],
    "int64": ["-9223372036854775808", "9223372036854775807", "999999999999999", "0"],
    "uint64": ["18446744073709551615"],
    "float32": ["0.1", "3.4028235e38", "-1e-45"],
    "float64": ["0.30000000000000004", "1.7976931348623157e308", "5e-324"],
    "decimal(38,10)": ["-9999999999999999999999999999.9999999999", "19.9", "0.0000000001", "0"],
    "date": ["0001-01-01", "1900-02-28", "1900-03-01", "2026-03-02", "9999-12-31"],
    "time": ["00:00:00", "23:59:59.999", "23:59:59.999999999"],
    "timestamp": ["2026-03-02 00:00:00", "9999-12-31 23:59:59.999", "1970-01-01 00:00:00.000001"],
    "timestamp(7)": ["2026-03-02 10:11:12.1234567", "2026-03-02 10:11:12"],
    "timestamptz": ["2026-03-02 10:11:12+05:45"],
    "uuid": ["123e4567-e89b-12d3-a456-426614174000"],
    "bytes": ["00ff10", "1234"],
    "string": ["", " a ", "=1+1", "007", '<r>&"\\</r>', "_x0041_", "a\r\nb\tc", "é😀", "]]>"],
}


class Flows(Case):
    def flow(self, *components: Keys, code: int = 0) -> None:
        named = [{"name": f"c{number}", **keys} for number, keys in enumerate(components)]
        self.task({"type": "data_flow", "components": named}, code=code)

    def task(self, keys: Keys, code: int = 0, **package: Any) -> None:
        tasks = [{"name": "task", **keys}, *package.pop("then", [])]
        text = json.dumps({"weir": 1, "tasks": tasks, **package}, ensure_ascii=False)
        self.write("package.yaml", text)
        self.weir("run", "package.yaml", code=code)

    def rows(self, source: Keys) -> list[list[Any]]:
        """Return the same rows whatever the size of a piece. Decimals are text."""
        results = []
        for batch_rows in "1", "1024":
            self.environment["WEIR_BATCH_ROWS"] = batch_rows
            out = {"type": "json_destination", "path": "out.jsonl", "if_exists": "overwrite"}
            bad = out | {"path": "bad.jsonl", "input": "c0.error"}
            self.flow(source, out, bad)
            results.append((self.lines("out.jsonl"), self.lines("bad.jsonl")))
        self.assertEqual(results[0], results[1])
        self.bad_rows = results[0][1]
        return [list(row.values()) for row in results[0][0]]

    def lines(self, name: str) -> list[Keys]:
        return [json.loads(line, parse_float=str) for line in self.read(name).split("\n")[:-1]]

    def fails(self, source: Keys, words: str, code: int = 1) -> None:
        self.flow(source, {"type": "json_destination", "path": "never.json"}, code=code)
        self.assertIn(words, self.log)
        self.assertFalse((self.folder / "never.json").exists())

    def round_trip(self, kind: str, name: str, texts: list[str]) -> None:
        values = VALUES | {"string": VALUES["string"] + texts}
        columns = {f"c{number}": each for number, each in enumerate(["int32", *values])}
        lines = [",".join(columns)]
        for row in range(len(values["string"]) + 1):
            cells = [each[row] if row < len(each) else None for each in values.values()]
            quoted = ["" if cell is None else '"' + cell.replace('"', '""') + '"' for cell in cells]
            lines.append(",".join([str(row), *quoted]))
        (self.folder / "in.csv").write_bytes("\n".join(lines).encode())
        source = {"type": "flat_file_source", "path": "in.csv", "columns": columns}
        self.flow(source, {"type": f"{kind}_destination", "path": name})
        for keys, out in (source, "a.csv"), (
            source | {"type": f"{kind}_source", "path": name},
            "b.csv",
        ):
            self.flow(
                keys, {"type": "flat_file_destination", "path": out, "if_exists": "overwrite"}
            )
        self.assertEqual((self.folder / "b.csv").read_bytes(), (self.folder / "a.csv").read_bytes())
