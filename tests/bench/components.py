"""What each component costs on its own, and how the ones that keep rows fare at ten times the size.

Each flow reads the orders, and ends in a row_count. `read` is that flow with nothing between them.
"""

import json
import os
import shutil
import sqlite3
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from time import perf_counter
from typing import Any

import schema
import targets
from measure import timed_with_peak
from tools import Paths

EACH, SCALE = "components", "scale"
SMALL = 1000
MOST_MIB = 512
STREAMING_MIB = 100
Keys = dict[str, Any]

BY_CUSTOMER = {"type": "lookup", "connection": "db", "table": "customers", "keys": "customer_id"}
BY_CUSTOMER |= {"add": "name", "on_no_match": "ignore"}
CUSTOMERS = {"name": "customers", "type": "db_source", "connection": "db", "table": "customers"}
JOIN = {"type": "merge_join", "left": "read", "right": "customers", "keys": "customer_id"}
MEASURES = {"orders": "count()", "total": "sum(unit_price)", "last": "max(updated_at)"}
DIMENSION = {"type": "slowly_changing_dimension", "connection": "db", "table": "dimension"}
DIMENSION |= {"keys": "order_id", "history": "status", "overwrite": "quantity"}
DIMENSION |= {"valid_from": "valid_from", "valid_to": "valid_to", "name": "dimension"}
STATUSES = ["pending", "shipped", "delivered", "returned", "cancelled"]
PIVOT = {"type": "pivot", "group_by": "order_id", "names_from": "status", "values_from": "quantity"}
INSERT = "insert into log values (${{ order_id }}, ${{ sku }})"

FLOWS: dict[str, list[Keys]] = {
    "read": [],
    "select": [{"type": "select", "drop": "comment"}],
    "multicast": [{"type": "multicast"}],
    "filter": [{"type": "filter", "where": "quantity > 10"}],
    "data_conversion": [
        {"type": "data_conversion", "columns": {"order_id": "string", "unit_price": "float64"}}
    ],
    "sample by percent": [{"type": "sample", "percent": 10}],
    "sample by rows": [{"type": "sample", "rows": 100}],
    "unpivot": [{"type": "unpivot", "columns": ["quantity", "unit_price", "discount"]}],
    "pivot": [PIVOT | {"columns": STATUSES}],
    "sort": [{"type": "sort", "by": ["country", "updated_at", "order_id"]}],
    "sort by text": [{"type": "sort", "by": ["product", "comment desc"], "ignore_case": True}],
    "merge": [{"type": "merge", "inputs": ["read", "read"], "by": "order_id"}],
    "merge_join": [CUSTOMERS, JOIN],
    "aggregate": [{"type": "aggregate", "group_by": "customer_id", "columns": MEASURES}],
    "aggregate, every row a group": [
        {"type": "aggregate", "group_by": ["order_id", "sku"], "columns": MEASURES}
    ],
    "count_distinct": [
        {"type": "aggregate", "group_by": "country", "columns": {"n": "count_distinct(sku)"}}
    ],
    "lookup": [BY_CUSTOMER],
    "lookup, partial cache": [BY_CUSTOMER | {"cache": "partial"}],
    "lookup, no cache": [BY_CUSTOMER | {"cache": "none"}],
    "slowly_changing_dimension": [DIMENSION, {"type": "select", "input": "dimension.new"}],
    "db_command": [{"type": "db_command", "connection": "db", "sql": INSERT}],
    "recordset_destination": [
        {"type": "recordset_destination", "into": "kept", "columns": "order_id"},
        {"type": "select", "input": "read"},
    ],
}
# Whether each spills all of its rows.
SCALED = {
    "filter": False,
    "lookup": False,
    "aggregate": False,
    "aggregate, every row a group": False,
}
SCALED |= {"sort": True, "merge_join": True}


def run(paths: Paths, components: list[Keys]) -> tuple[float, float]:
    """Return seconds and MiB."""
    database = paths.scratch / "components.db"
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(
            """
            DROP TABLE IF EXISTS log; CREATE TABLE log (id INTEGER, sku TEXT);
            DROP TABLE IF EXISTS dimension;
            CREATE TABLE dimension (id INTEGER PRIMARY KEY, order_id INTEGER, status TEXT,
                quantity INTEGER, valid_from DATETIME, valid_to DATETIME)
        """
        )
    named = [{"name": f"c{number}", **keys} for number, keys in enumerate(components)]
    package = {
        "weir": 1,
        "variables": {"count": 0, "kept": {"type": "rows"}},
        "connections": {"db": {"type": "sqlite", "path": str(database)}},
        "tasks": [{"name": "flow", "type": "data_flow", "components": named}],
    }
    (paths.scratch / "flow.yaml").write_text(json.dumps(package))
    env = os.environ | {"WEIR_HOME": str(paths.scratch / "home")}
    return timed_with_peak([str(paths.weir), "run", str(paths.scratch / "flow.yaml")], env, paths)


def load_customers(paths: Paths) -> None:
    table = {"type": "db_destination", "connection": "db", "table": "customers", "create": True}
    customers = schema.reader(str(paths.data / "customers.csv"), schema.CUSTOMERS)
    run(paths, [customers, table | {"keys": "customer_id", "mode": "replace"}])


def time(paths: Paths, name: str, files: list[Path], rounds: int) -> tuple[float, float]:
    orders = schema.reader([str(file) for file in files], schema.ORDERS)
    flow = [orders, *FLOWS[name], {"type": "row_count", "into": "count"}]
    runs = [run(paths, flow) for _ in range(rounds)]
    return statistics.median(each[0] for each in runs), max(each[1] for each in runs)


def time_each(paths: Paths, small: Path, rounds: int) -> Iterator[tuple[str, str]]:
    """`small` is a folder of inputs too."""
    load_customers(paths)
    for name in FLOWS:
        brief, _ = time(paths, name, [small / "orders.csv"], rounds)
        seconds, mib = time(paths, name, [paths.data / "orders.csv"], rounds)
        yield "timed", f"{name}: {seconds:.2f} s, {mib:.0f} MiB; {SMALL:,} rows, {brief:.3f} s"


def disk_seconds(files: list[Path]) -> float:
    """Time the least that spilling these files takes: writing their bytes, and reading them."""
    start = perf_counter()
    with tempfile.TemporaryFile() as spill:
        for file in files:
            with file.open("rb") as source:
                shutil.copyfileobj(source, spill)
        spill.seek(0)
        while spill.read(1 << 20):
            pass
    return perf_counter() - start


def judge_scale(paths: Paths, rounds: int) -> Iterator[tuple[str, str]]:
    """The larger input is the same file under ten names."""
    load_customers(paths)
    copies = [paths.scratch / f"orders{number}.csv" for number in range(10)]
    for copy in copies:
        copy.symlink_to(paths.data / "orders.csv")
    for name in SCALED:
        usual, _ = time(paths, name, copies[:1], rounds)
        seconds, mib = time(paths, name, copies, 1)
        figures = f"{usual:.2f} s, then {seconds:.1f} s in {mib:.0f} MiB"
        most = STREAMING_MIB if name in ("filter", "lookup") else MOST_MIB
        claim = f"{name} of ten times the rows stays under {most} MiB and 15 times as long"
        # The smaller input's spill never leaves memory.
        disk = disk_seconds(copies) if SCALED[name] else 0
        claim += f", plus {disk:.1f} s for the disk" if disk else ""
        is_met = mib < most and seconds < 15 * usual + disk
        yield targets.verdict(is_met), f"{claim} ({figures})"
