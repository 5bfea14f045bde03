"""What each workload reads, who runs it, and what it must leave behind."""

import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

import postgres
import schema
import shapes
from tools import FLOOR, IMPORTED, MARIADB, ONE_THREAD, PSQL, SQLITE_SHELLS, TAPPED, WEIR
from tools import WEIR_BY_ODBC, Paths


def create_database(out: Path, script: str) -> None:
    with closing(sqlite3.connect(out / schema.DATABASE)) as database:
        database.executescript(script)


def empty_table(paths: Paths) -> None:
    create_database(paths.out, schema.CREATE_ORDERS)


def full_inbox(paths: Paths) -> None:
    empty_table(paths)
    shutil.copytree(paths.data / "daily", paths.out / "inbox")
    (paths.out / "processed").mkdir()


def one_row_table(paths: Paths) -> None:
    create_database(paths.out, "CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (1)")


def empty_server_table(paths: Paths) -> None:
    postgres.run(paths.postgres, "DROP TABLE IF EXISTS orders")
    postgres.run(paths.postgres, postgres.create("orders"), "CHECKPOINT")


def full_server_table(paths: Paths) -> None:
    if not postgres.run(paths.postgres, "SELECT to_regclass('stored_orders')"):
        load = postgres.copy("stored_orders from", paths.data / "orders.csv")
        postgres.run(paths.postgres, postgres.create("stored_orders"), load, "VACUUM FREEZE")
    postgres.run(paths.postgres, "CHECKPOINT", "SELECT count(*) FROM stored_orders")


@dataclass(frozen=True)
class Workload:
    name: str
    peers: tuple[str, ...]
    inputs: tuple[str, ...] = ()
    prepare: Callable[[Paths], None] | None = None
    files: dict[str, schema.Columns] = field(default_factory=dict)
    is_ordered: bool = False
    loads_table: bool = False
    loads_server: bool = False
    moves_files: bool = False
    repetitions: int = 1
    others: tuple[str, ...] = ()  # timed in the same rounds, but no peers

    @property
    def tools(self) -> tuple[str, ...]:
        return (*self.peers, WEIR, *self.others)


MANY_FILES = Workload(
    "many_files",
    ("python",),
    prepare=full_inbox,
    loads_table=True,
    moves_files=True,
    others=(FLOOR,),
)
WORKLOADS = (
    Workload(
        "transform",
        ("pyarrow", "polars", "duckdb"),
        inputs=("orders.csv",),
        files={"transformed.csv": schema.TRANSFORMED},
        others=(ONE_THREAD, TAPPED, IMPORTED),
    ),
    Workload(
        "dirty",
        ("polars", "duckdb"),
        inputs=("orders_dirty.csv",),
        files={"good.csv": schema.ORDERS, "rejected.csv": schema.REJECTED},
    ),
    Workload(
        "lookup",
        ("polars", "duckdb"),
        inputs=("orders.csv", "customers.csv"),
        files={"matched.csv": schema.MATCHED, "unmatched.csv": schema.ORDERS},
    ),
    Workload(
        "aggregate",
        ("polars", "duckdb"),
        inputs=("orders.csv",),
        files={"totals.csv": schema.TOTALS},
    ),
    Workload(
        "sort",
        ("duckdb", "polars"),
        inputs=("orders.csv",),
        files={"sorted.csv": schema.ORDERS},
        is_ordered=True,
    ),
    Workload(
        "to_sqlite",
        ("adbc", *SQLITE_SHELLS),
        inputs=("orders.csv",),
        prepare=empty_table,
        loads_table=True,
        others=(FLOOR,),
    ),
    Workload(
        "to_postgres",
        (PSQL,),
        inputs=("orders.csv",),
        prepare=empty_server_table,
        loads_server=True,
        others=(FLOOR,),
    ),
    Workload(
        "from_postgres",
        (PSQL,),
        prepare=full_server_table,
        files={"orders.csv": schema.ORDERS},
        others=(FLOOR,),
    ),
    Workload(
        "to_parquet",
        ("pyarrow", "polars", "duckdb"),
        inputs=("orders.csv",),
        files={"orders.parquet": schema.ORDERS},
    ),
    Workload(
        "to_mariadb",
        (MARIADB,),
        inputs=("orders.csv",),
        prepare=lambda paths: paths.maria.make_empty_table(),
        loads_server=True,
        others=(WEIR_BY_ODBC,),
    ),
    MANY_FILES,
    # No peer can commit a load and a move together, so weir alone does more here.
    replace(MANY_FILES, name="many_files_atomic", others=()),
    Workload("startup", (*SQLITE_SHELLS, "python"), prepare=one_row_table, repetitions=50),
)
SHAPES = tuple(
    Workload(name, ("polars", "duckdb"), inputs=(f"{name}.csv",), files=shape.files)
    for name, shape in shapes.SHAPES.items()
)
