"""What runs beside a package's scripts. It is built into the plugin."""

import functools
import inspect
import io
import re
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum
from types import CodeType
from typing import Any
from uuid import UUID

Row = dict[str, Any]
FILE = "<script>"
# A subclass may have a __str__ that is not its value.
SPELLINGS: list[tuple[type, str, Callable[[Any], str]]] = [
    (str, "string", str.__str__),
    (int, "int64", int.__repr__),
    (float, "float64", float.__repr__),
    (date, "date", date.isoformat),
    (time, "time", time.isoformat),
    (UUID, "uuid", UUID.__str__),
]


class Cancelled(BaseException):
    """Not an Exception, so that a script does not catch it by accident."""


class Stopped(Cancelled):
    """For a script that outlasts Cancelled. Once one is made, each line of its thread raises."""


class Misuse(BaseException):
    """A mistake in the script, which no on_error should take for a bad row."""


class Lines(io.TextIOBase):
    """Logs only whole lines, as part of a secret could not be masked."""

    encoding = "utf-8"

    def __init__(self, log: Callable[[str], None]) -> None:
        self._log = log
        self._parts: list[str] = []

    def write(self, text: str) -> int:
        self._parts.append(str.encode(text, errors="backslashreplace").decode())
        if text.endswith("\n"):
            self.end_line()
        return len(text)

    def end_line(self) -> None:
        parts, self._parts = self._parts, []
        if text := "".join(parts):
            self._log(text.removesuffix("\n"))


class Run:
    """One run of a script. From enter to leave, sys.stdout and sys.stderr lead to its log."""

    active: list[tuple[int, "Run"]] = []

    def __init__(self, log: Callable[[str, bool], None]) -> None:
        self.stdout = Lines(lambda text: log(text, False))
        self.stderr = Lines(lambda text: log(text, True))
        self.sql_writes = 0

    def enter(self) -> None:
        Run.active.append((threading.get_ident(), self))

    def leave(self) -> None:
        Run.active.remove((threading.get_ident(), self))
        self.stdout.end_line()
        self.stderr.end_line()


class StandardStream(io.TextIOBase):
    """Writes to this thread's script, or for a thread that a script began, to the latest."""

    encoding = "utf-8"

    def __init__(self, name: str) -> None:
        self._name = name

    def write(self, text: str) -> int:
        active = list(Run.active)
        own = [run for thread, run in active if thread == threading.get_ident()]
        for run in own[-1:] or [run for _, run in active[-1:]]:
            getattr(run, self._name).write(text)
        return len(text)

    def fileno(self) -> int:
        """For a child process. Standard output is for weir's results."""
        return 2


def compile_script(code: str) -> CodeType:
    compiled: CodeType = compile(code, FILE, "exec")
    return compiled


def start(code: str, names: Row, run: Run, execute: Any) -> Row:
    """Run the script's top level, and return its names."""

    def warn(text: object) -> None:
        print(text, file=run.stderr)

    def sql(statement: str, *values: object) -> list[Row]:
        run.sql_writes += may_write(statement)
        return list(execute(around_parameters(statement, len(values)), values))

    given = {"print": functools.partial(print, file=run.stdout), "warn": warn, "sql": sql}
    names = {"__name__": "__main__", **given, **names}
    try:
        exec(compile_script(code), names)
    except SystemExit as ending:
        if ending.code not in (None, 0):
            raise
    return names


def may_write(statement: str) -> bool:
    changes = r"(?i)\b(insert|update|delete|merge|into)\b|;\s*\S"
    is_query = re.match(r"(?i)[\s(]*(select|with|from|values)\b", statement)
    return not is_query or re.search(changes, statement) is not None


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
    if not isinstance(error, Misuse):
        words = f"{type(error).__name__}: {words}"
    words = words.encode(errors="backslashreplace").decode()
    if not numbers or numbers[-1] is None:
        return words
    line = "".join(code.split("\n")[numbers[-1] - 1:numbers[-1]]).strip()
    return f"{words}, at line {numbers[-1]} of the script: {line}"


class FineTime(time):
    """Keeps the decimals that Python lacks, for as long as the script does not change it."""

    exact: tuple[str, str]


class FineDatetime(datetime):
    """The same for a timestamp(7)."""

    exact: tuple[str, str]


def read_fine(kind: str, text: str) -> object:
    if not text.partition(".")[2][6:].strip("0"):
        return time.fromisoformat(text) if kind == "time" else datetime.fromisoformat(text)
    value: FineTime | FineDatetime
    value = FineTime.fromisoformat(text) if kind == "time" else FineDatetime.fromisoformat(text)
    value.exact = kind, text
    return value


def reader_of(kind: str) -> Callable[[str], object]:
    """For the types that come as text."""
    if kind in ("time", "timestamp(7)"):
        return functools.partial(read_fine, kind)
    readers: dict[str, Callable[[str], object]] = {
        "decimal": Decimal,
        "date": date.fromisoformat,
        "uuid": UUID,
    }
    return readers.get(kind.partition("(")[0], datetime.fromisoformat)


def spell(value: Any) -> tuple[str, str]:
    """Return the type that holds it, and its text."""
    if isinstance(value, Enum):
        value = value.value
    if isinstance(value, (FineTime, FineDatetime)) and hasattr(value, "exact"):
        return value.exact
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
    for known, kind, to_text in SPELLINGS:
        if isinstance(value, known):
            return kind, to_text(value)
    raise TypeError(f"weir has no type for a {type(value).__name__}")


def transform_rows(
    function: Callable[[Row], Any],
    names: list[str],
    rows: Any,
    wanted: list[str],
    code: str,
    run: Run,
) -> tuple[list[int], list[list[object]], dict[int, str], set[int]]:
    """Return each result's input row, their columns, why any rows failed, and which ran SQL."""
    sources: list[int] = []
    results: list[list[object]] = []
    faults = {}
    writers = set()
    declared = set(wanted)
    for number, values in enumerate(rows):
        given = dict(zip(names, values))
        row = given.copy()
        writes_before = run.sql_writes
        try:
            made = []
            for each in rows_in(function(row), row):
                require_declared(each, given, declared)
                made.append(take(each, wanted))
        except Exception as error:
            faults[number] = describe(error, code)
            made = [[None] * len(wanted)]
        if run.sql_writes != writes_before:
            writers.add(number)
        results += made
        sources += [number] * len(made)
    return sources, [[row[i] for row in results] for i in range(len(wanted))], faults, writers


def rows_in(result: Any, row: Row) -> Any:
    if result is None:
        return (row,)
    if isinstance(result, (dict, Mapping)):
        return (result,)
    if isinstance(result, (list, tuple, Iterator)):
        return result
    if inspect.iscoroutine(result):
        result.close()
    raise Misuse(
        f"each_row returned a {type(result).__name__}; return a dict, or a list of them,"
        " which is empty to drop the row"
    )


def require_declared(made: Any, given: Row, declared: set[str]) -> None:
    """Any other change would be lost."""
    if not isinstance(made, (dict, Mapping)):
        raise Misuse(f"each_row gave a {type(made).__name__} for a row; give a dict")
    for name, value in made.items():
        if name in declared:
            continue
        if name not in given or (value is not given[name] and value != given[name]):
            raise Misuse(f"each_row set {name!r}, which is not in 'columns'; declare it there")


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
