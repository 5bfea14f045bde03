"""Files unlike the orders, each of which is converted to its types and written as plain CSV.

DuckDB makes them from the row's number `i`, so the same size and seed give the same bytes.
"""

import json
import sys
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

import schema

WORDS = "parcel door call before delivery gift wrap urgent invoice copy fragile noon".split()
FOREIGN = "посылка дверь 配達 贈り物 至急 δώρο πόρτα טלפון فاتورة 정오 🎁 สำเนา".split()
ACCENTED = "café crêpière Müller García Zoë naïve Ångström smörgås über año colis porte".split()
Columns = dict[str, tuple[str, str]]  # each one's type, and its SQL with # for a random number


def words(choices: list[str], count: int) -> str:
    return " || ' ' || ".join([f"{choices}[1 + # % {len(choices)}]"] * count)


def sometimes(share: int, value: str, otherwise: str = "NULL") -> str:
    return f"CASE WHEN # % 100 < {share} THEN {value} ELSE {otherwise} END"


def repeated(count: int, *kinds: tuple[str, str]) -> Columns:
    return {f"c{number}": kinds[number % len(kinds)] for number in range(count)}


COUNT = "INTEGER", "# % 100000 - 500"
LARGE = "BIGINT", "# - 2305843009213693952"
FLOAT = "DOUBLE", "(# % 2000000001 - 1000000000) / 7e3"
AMOUNT = "DECIMAL(18,4)", "(# % 100000000000)::DECIMAL(18,0) * 0.0001"
PRICE = "DECIMAL(18,4)", "(# % 10000000)::DECIMAL(18,0) * 0.0001"
DAY = "DATE", "DATE '1970-01-01' + (# % 25000)::INTEGER"
MOMENT = "TIMESTAMP", "make_timestamp(# % 2000000000000000)"
FLAG = "BOOLEAN", "# % 3 = 0"
TEXT = "TEXT", words(WORDS, 2)
MIXED = COUNT, TEXT, AMOUNT, DAY, TEXT, MOMENT, FLAG, COUNT, TEXT
SENTENCES = (
    "TEXT",
    f"repeat({words(WORDS, 6)} || {sometimes(20, repr(', '), repr('. '))}, # % 90 + 1)",
)


@dataclass(frozen=True)
class Shape:
    columns: Columns
    row_bytes: int  # roughly, so that each file is about as large as the next
    dialect: str = ""  # DuckDB's options for writing it
    encoding: str = "utf-8"
    spoilt: dict[str, str] = field(default_factory=dict)  # what is written in place of a column
    group_by: str = ""  # if set, the job is to total c2 by this column

    @property
    def types(self) -> schema.Columns:
        return {name: kind for name, (kind, _) in self.columns.items()}

    @property
    def files(self) -> dict[str, schema.Columns]:
        if self.group_by:
            return {"out.csv": {self.group_by: "TEXT", "n": "BIGINT", "total": "DECIMAL(18,4)"}}
        rejected = {"rejected.csv": dict.fromkeys(self.columns, "TEXT")} if self.spoilt else {}
        return {"out.csv": self.types} | rejected


LATIN = repeated(8, COUNT, ("TEXT", words(ACCENTED, 3)), AMOUNT, DAY)
SKEWED = "TEXT", "'key-' || floor(pow(1000000, pow(# % 1000000 / 1e6, 3)))::BIGINT"
SPARSE = [(kind, sometimes(8, sql)) for kind, sql in MIXED]
SHAPES = {
    "floats": Shape(repeated(10, FLOAT), 190),
    "large_integers": Shape(repeated(10, LARGE), 200),
    "quoted": Shape(repeated(12, *MIXED), 160, ", FORCE_QUOTE *"),
    "crlf": Shape(repeated(12, *MIXED), 140, ", NEW_LINE '\\r\\n'"),
    "wide": Shape(repeated(400, *MIXED), 4700),
    "long_text": Shape(repeated(3, COUNT, SENTENCES, DAY), 1700),
    "non_ascii": Shape(repeated(6, COUNT, *[("TEXT", words(FOREIGN, 4))] * 2), 180),
    "mostly_null": Shape(repeated(40, *SPARSE) | {"c0": COUNT}, 80),
    "half_bad": Shape(repeated(12, *MIXED), 140, spoilt={"c7": sometimes(50, "'n/a'", "'7'")}),
    "skewed": Shape(repeated(4, COUNT, SKEWED, PRICE, DAY), 40, group_by="c1"),
    "latin_1": Shape(LATIN, 100, encoding="latin-1"),
    "utf_16": Shape(LATIN, 200, encoding="utf-16"),
}
BYTES_FOR_EACH_ORDER = 60


def ensure(name: str, data: Path, orders: int, seed: int) -> None:
    """Make the file among the other inputs, at about half the size of so many orders."""
    shape, path = SHAPES[name], data / f"{name}.csv"
    if path.exists():
        return
    print(f"generating {path}", file=sys.stderr)
    cells = [f"{shape.spoilt.get(n, sql)} AS {n}" for n, (_, sql) in shape.columns.items()]
    first, *rest = ", ".join(cells).split("#")
    # A hash of several values is too regular, so it is hashed again.
    query = first + "".join(
        f"(hash(hash(i, {seed}) // 2 + {number}) >> 2)::BIGINT{part}"
        for number, part in enumerate(rest)
    )
    rows, partial = max(orders * BYTES_FOR_EACH_ORDER // shape.row_bytes, 1), data / "partial"
    target = str(partial).replace("'", "''")
    duckdb.execute(
        f"COPY (SELECT {query} FROM range({rows}) t(i)) TO '{target}' (HEADER{shape.dialect})"
    )
    if shape.encoding != "utf-8":
        partial.write_bytes(partial.read_bytes().decode().encode(shape.encoding))
    partial.rename(path)


def package(name: str, data: Path, out: Path) -> str:
    shape = SHAPES[name]
    read = schema.reader(str(data / f"{name}.csv"), shape.types) | {"encoding": shape.encoding}
    write = {"type": "flat_file_destination"}
    flow = [read, write | {"name": "write", "path": str(out / "out.csv")}]
    if shape.group_by:
        measures = {"n": "count()", "total": "sum(c2)"}
        flow.insert(
            1, {"name": "total", "type": "aggregate", "group_by": "c1", "columns": measures}
        )
    if shape.spoilt:
        read["on_error"] = "redirect"
        rejects = {"name": "reject", "input": "read.error", "columns": list(shape.columns)}
        flow.append(write | rejects | {"path": str(out / "rejected.csv")})
    return json.dumps(
        {"weir": 1, "tasks": [{"name": "flow", "type": "data_flow", "components": flow}]}
    )
