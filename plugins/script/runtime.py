"""What runs beside a package's scripts. It is built into the plugin."""

import inspect
import re
import traceback
from collections.abc import Callable
from datetime import date, datetime, time
from decimal import Decimal
from types import CodeType
from typing import Any
from uuid import UUID

Row = dict[str, Any]
FILE = "<script>"


class Cancelled(BaseException):
    """Not an Exception, so that a script does not catch it by accident."""


def compile_script(code: str) -> CodeType:
    compiled: CodeType = compile(code, FILE, "exec")
    return compiled


def start(code: str, names: Row, log: Callable[[str, bool], None], execute: Any) -> Row:
    """Run the script's top level, and return its names."""

    def say(*values: object, sep: str = " ", **_: object) -> None:
        log(sep.join(map(str, values)), False)

    def sql(statement: str, *values: object) -> list[Row]:
        return list(execute(around_parameters(statement, len(values)), values))

    given = {"print": say, "warn": lambda text: log(str(text), True), "sql": sql}
    names = {"__name__": "__main__", **given, **names}
    try:
        exec(compile_script(code), names)
    except SystemExit as ending:
        if ending.code not in (None, 0):
            raise
    return names


def around_parameters(statement: str, count: int) -> list[str]:
    """Split it at each ? that is not in quotes or a comment."""
    found = re.finditer(r"""'[^']*'|"[^"]*"|`[^`]*`|--.*|(?s:/\*.*?\*/)|\?""", statement)
    places = [match.start() for match in found if match[0] == "?" and count > 0]
    if len(places) != count:
        raise TypeError(f"the SQL has {len(places)} ?, and was given {count} values")
    return [statement[start + 1:end] for start, end in zip([-1, *places], [*places, None])]


def describe(error: BaseException, code: str) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    numbers = [frame.lineno for frame in frames if frame.filename == FILE]
    words = str(error)
    if isinstance(error, SyntaxError) and error.filename == FILE:
        numbers, words = [error.lineno], error.msg
    words = f"{type(error).__name__}: {words}".encode(errors="backslashreplace").decode()
    if not numbers or numbers[-1] is None:
        return words
    line = "".join(code.split("\n")[numbers[-1] - 1:numbers[-1]]).strip()
    return f"{words}, at line {numbers[-1]} of the script: {line}"


def reader_of(kind: str) -> Callable[[str], object]:
    """For the types that come as text."""
    readers: dict[str, Callable[[str], object]] = {
        "decimal": Decimal,
        "date": date.fromisoformat,
        "time": time.fromisoformat,
        "uuid": UUID,
    }
    return readers.get(kind.partition("(")[0], datetime.fromisoformat)


def spell(value: Any) -> tuple[str, str]:
    """Return the type that holds it, and its text."""
    if hasattr(value, "item"):
        value = value.item()  # NumPy's
    if isinstance(value, Decimal):
        text = f"{value:f}"
        return f"decimal(38,{len(text.partition('.')[2])})", text
    if isinstance(value, datetime):
        return "timestamp" if value.tzinfo is None else "timestamptz", str(value)
    if isinstance(value, bytes):
        return "bytes", value.hex()
    if isinstance(value, bool):
        return "bool", str(value).lower()
    kinds = {
        str: "string",
        int: "int64",
        float: "float64",
        date: "date",
        time: "time",
        UUID: "uuid",
    }
    for known, kind in kinds.items():
        if isinstance(value, known):
            return kind, str(value)
    raise TypeError(f"weir has no type for a {type(value).__name__}")


def transform_rows(
    function: Callable[[Row], Any], names: list[str], rows: Any, wanted: list[str], code: str
) -> tuple[list[int], list[list[object]], dict[int, str]]:
    """Return the input row of each result, their columns, and why any rows failed."""
    sources: list[int] = []
    results: list[list[object]] = []
    faults = {}
    yields = inspect.isgeneratorfunction(function)
    for number, values in enumerate(rows):
        row = dict(zip(names, values))
        try:
            given = function(row)
            if yields:
                made = [take(each, wanted) for each in given]
            else:
                made = [take(row if given is None else given, wanted)]
        except Exception as error:
            faults[number] = describe(error, code)
            made = [[None] * len(wanted)]
        results += made
        sources += [number] * len(made)
    return sources, [[row[i] for row in results] for i in range(len(wanted))], faults


def take(row: Row, wanted: list[str]) -> list[object]:
    try:
        return [row[name] for name in wanted]
    except KeyError as error:
        raise LookupError(f"each_row gave no value for {error}; give None for NULL") from None


class Batch:
    """What pyarrow.record_batch and polars.DataFrame take."""

    def __init__(self, export: Callable[[], tuple[object, object]]) -> None:
        self._export = export

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._export()
