"""Reduce a tool's output to row counts and checksums of its values.

Needless quotes and the spelling of a timestamp make no difference, and nor does the order of the
rows, except after a sort.
"""

import csv
from pathlib import Path

import adbc_driver_sqlite.dbapi as adbc
import duckdb

import postgres
import schema
from tools import FLOOR, MARIADB, SQLITE_SHELLS, Paths
from workloads import Workload

Digest = dict[str, int]


class BadOutput(Exception):
    pass


def digest(tool: str, workload: Workload, paths: Paths) -> Digest | None:
    """None for a floor that discards its output."""
    if tool == FLOOR and workload.files:
        return None
    result: Digest = {}
    try:
        for name, columns in workload.files.items():
            result |= digest_file(paths.out / name, columns, workload.is_ordered)
        if workload.loads_table:
            result |= digest_table(paths.out / schema.DATABASE, tool in SQLITE_SHELLS)
        if workload.loads_server:
            if MARIADB in workload.peers:
                paths.maria.write_table(paths.out / "table.csv")
            else:
                postgres.run(paths.postgres, postgres.copy("orders to", paths.out / "table.csv"))
            result |= digest_file(paths.out / "table.csv", schema.ORDERS)
        if workload.moves_files:
            require_all_moved(paths)
    except (OSError, UnicodeError, duckdb.Error, adbc.Error) as error:
        raise BadOutput(f"unreadable output: {error}") from error
    return result


def require_same(actual: Digest, expected: Digest, other_tool: str) -> None:
    if different := [key for key in expected if actual[key] != expected[key]]:
        counts = [
            f"{key} ({actual[key]:,}, not {expected[key]:,})"
            for key in different
            if key.endswith("row count")
        ]
        raise BadOutput(f"disagrees with {other_tool} on {', '.join(counts or different)}")


def digest_file(path: Path, columns: schema.Columns, is_ordered: bool = False) -> Digest:
    if path.suffix == ".parquet":
        with duckdb.connect() as engine:
            return checksums(path.name, engine.read_parquet(str(path)), columns)
    with path.open(encoding="utf-8", newline="") as file:
        header: list[str] = next(csv.reader(file), [])
    if header != list(columns):
        raise BadOutput(f"{path.name} has the header {header}, not {list(columns)}")
    with duckdb.connect() as engine:
        rows = engine.read_csv(
            str(path),
            header=True,
            auto_detect=False,
            escapechar='"',
            allow_quoted_nulls=False,
            columns=dict.fromkeys(columns, "TEXT"),
        )
        if is_ordered:
            rows = rows.project("*, row_number() OVER () AS place")
            columns = columns | {"place": "BIGINT"}
        return checksums(path.name, rows, columns)


def digest_table(path: Path, empty_is_null: bool) -> Digest:
    """The shell's .import cannot store NULL; every other tool must."""
    cells = [f"nullif({name}, '') AS {name}" if empty_is_null else name for name in schema.ORDERS]
    with adbc.connect(str(path)) as database, database.cursor() as cursor:
        cursor.execute(f"SELECT {', '.join(cells)} FROM orders")
        with duckdb.connect() as engine:
            rows = engine.from_arrow(cursor.fetch_record_batch())
            return checksums("orders", rows, schema.ORDERS)


def checksums(label: str, rows: duckdb.DuckDBPyRelation, columns: schema.Columns) -> Digest:
    # A cast rounds, so decimals get spare places in which a wrong digit shows. More than 18
    # digits would take ten times as long.
    typed = [
        f"{name}::{'DECIMAL(18,6)' if kind.startswith('DECIMAL') else kind} AS {name}"
        for name, kind in columns.items()
    ]
    # Column sums say where a difference is; the row sum catches values in the wrong row.
    sums = {"row count": "count(*)", "whole rows": f"sum(hash({', '.join(columns)}))"}
    sums |= {name: f"sum(hash({name}))" for name in columns}
    (values,) = rows.project(", ".join(typed)).aggregate(", ".join(sums.values())).fetchall()
    return {f"{label} {key}": value or 0 for key, value in zip(sums, values)}


def require_all_moved(paths: Paths) -> None:
    if left := list((paths.out / "inbox").iterdir()):
        raise BadOutput(f"files left in the inbox: {len(left)}")
    if contents(paths.out / "processed") != contents(paths.data / "daily"):
        raise BadOutput("the processed files are not the input files")


def contents(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir()}
