"""What each expression function costs for a row, and how long each command takes."""

import os
import re
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

import components
import imported
import schema
from measure import wall_time
from tools import HERE, Paths

NAME, COMMANDS = "functions", "commands"
ROWS = 1_000_000
# The orders have no text of these kinds, so a flow makes it first.
TEXTS = {
    "day": "(DT_WSTR, 10)order_date",
    "moment": "(DT_WSTR, 19)updated_at",
    "price": "(DT_WSTR, 12)unit_price",
    "json": '"{\\"a\\": [" + (DT_WSTR, 9)quantity + "]}"',
    "path": '"/no/such/" + sku + ".csv"',
}
ARGUMENTS = {
    "": "GETDATE GETUTCDATE NEWID NOW",
    "unit_price": "ABS CEILING FLOOR LN LOG SIGN SQRT SQUARE",
    "quantity": "EXP",
    "order_id": "HEX TRY",
    "unit_price, 1": "POWER ROUND",
    'unit_price, "#,##0.00"': "FORMAT_NUMBER",
    "discount, 0": "COALESCE NULLIF REPLACENULL",
    "product": "CODEPOINT ISNULL LEN LOWER LTRIM MD5 REVERSE RTRIM SHA1 SHA256 TRIM UPPER",
    "product, 2": "LEFT REPLICATE RIGHT",
    "product, 30": "LPAD RPAD",
    "product, 3, 6": "SUBSTRING",
    'product, "Mu"': "CONTAINS ENDS_WITH STARTS_WITH TOKENCOUNT",
    'product, " ", 2': "FINDSTRING SPLIT_PART TOKEN",
    'product, "a", "b"': "CONCAT_WS REPLACE",
    'product, "M[a-z]+"': "REGEX_EXTRACT REGEX_MATCH",
    'product, "M[a-z]+", "x"': "REGEX_REPLACE",
    "order_id, product, unit_price": "ROW_HASH",
    "order_date": "DAY EOMONTH MONTH YEAR",
    '"month", updated_at': "DATEPART DATEPART_EXACT DATETRUNC",
    '"day", quantity, updated_at': "DATEADD DATEADD_EXACT",
    '"hour", order_date, updated_at': "DATEDIFF DATEDIFF_BIG",
    "2026, 1, quantity": "DATEFROMPARTS",
    'updated_at, "dd/MM/yyyy HH:mm"': "FORMAT_DATE",
    'updated_at, "Asia/Tokyo"': "UTCTIME",
    'UTCTIME(updated_at, "UTC"), "Europe/Oslo"': "LOCALTIME",
    'day, "yyyy-MM-dd"': "PARSE_DATE TRY_PARSE_DATE",
    'RIGHT(moment, 8), "HH:mm:ss"': "PARSE_TIME TRY_PARSE_TIME",
    'moment, "yyyy-MM-dd HH:mm:ss"': "PARSE_TIMESTAMP PARSE_TIMESTAMP7 TRY_PARSE_TIMESTAMP "
    "TRY_PARSE_TIMESTAMP7",
    'moment + "+01:00", "yyyy-MM-dd HH:mm:sszzz"': "PARSE_TIMESTAMPTZ TRY_PARSE_TIMESTAMPTZ",
    "price": "PARSE_NUMBER TRY_PARSE_NUMBER",
    "json": "ISJSON",
    'json, "$.a[0]"': "JSON_VALUE",
    "path": "FILE_EXISTS FILE_EXTENSION FILE_FOLDER FILE_NAME FILE_STEM FOLDER_EXISTS LOCAL_PATH",
    "path, sku": "PATH_JOIN",
    '"flow.yaml" + LEFT(sku, 0)': "FILE_AGE FILE_MODIFIED FILE_SIZE",
    "country": "ENV",
    '"Provider=SQLOLEDB;Data Source=" + country': "ODBC_STRING",
}


def time_each(paths: Paths, data: Path, rounds: int) -> Iterator[tuple[str, str]]:
    def seconds(expression: str) -> float:
        flow = [
            schema.reader(str(data / "orders.csv"), schema.ORDERS),
            {"type": "derived_column", "columns": TEXTS},
            {"type": "derived_column", "columns": {"result": expression}},
            {"type": "row_count", "into": "count"},
        ]
        return min(components.run(paths, flow)[0] for _ in range(rounds))

    calls = {
        name: f"{name}({given})" for given, names in ARGUMENTS.items() for name in names.split()
    }
    reference = subprocess.check_output([paths.weir, "describe"], text=True)
    if missing := set(re.findall(r"^\| `([A-Z][A-Z0-9_]+)` \|", reference, re.M)) - calls.keys():
        yield "failed", f"there are no arguments to time {', '.join(sorted(missing))} with"
    plain = seconds("1")
    costs = {name: max(seconds(call) - plain, 0) / ROWS * 1e9 for name, call in calls.items()}
    slowest_first = sorted(costs, key=costs.__getitem__, reverse=True)
    yield "timed", "nanoseconds a row: " + ", ".join(f"{n} {costs[n]:.0f}" for n in slowest_first)


def time_commands(paths: Paths, small: Path) -> Iterator[tuple[str, str]]:
    """`small` is a folder of inputs too."""
    package, dtsx = str(HERE / "packages/transform.yaml"), paths.scratch / "transform.dtsx"
    dtsx.write_text(imported.transform(paths.data, paths.scratch))
    given = ["-p", f"data={paths.data}", "-p", f"out={paths.scratch}"]
    commands: dict[str, list[str]] = {
        "validate": [package, *given],
        "preview": [package, "derive", *given],
        "graph": [package],
        "infer": [str(small / "orders.csv")],
        "infer, of the large file": [str(paths.data / "orders.csv")],
        "import": [str(dtsx), "--out", str(paths.scratch / "imported")],
        "dtexec": ["/File", str(dtsx), "/Validate"],
        "recover": [package],
        "eval": ["1 + 1"],
        "describe": ["sort"],
        "schema": [],
        "plugins": [],
    }
    env = os.environ | {"WEIR_HOME": str(paths.scratch / "home")}
    for name, arguments in commands.items():
        command = [str(paths.weir), name.split(",")[0], *arguments]
        seconds = statistics.median(wall_time(command, env) for _ in range(5))
        yield "timed", f"weir {name}: {seconds * 1000:.0f} ms"
