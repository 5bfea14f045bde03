"""What a database takes for a workload when no client has anything to read or convert."""

import csv
import os
import shlex
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import postgres
import schema


def stage_table(scratch: Path, files: list[Path], name: str) -> Path:
    """Keep the rows in another SQLite file, with their types, in the files' order."""
    path = scratch / f"{name}.db"
    if path.exists():
        return path
    marks = ", ".join(["nullif(?, '')"] * len(schema.ORDERS))
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(schema.CREATE_ORDERS)
        for file in files:
            with file.open(encoding="utf-8", newline="") as text:
                rows = csv.reader(text)
                next(rows)
                database.executemany(f"INSERT INTO orders VALUES ({marks})", rows)
    return path


def to_sqlite(data: Path, scratch: Path, out: Path) -> list[str]:
    staged = stage_table(scratch, [data / "orders.csv"], "orders")
    # With no WHERE, SQLite would copy the records as bytes, which no client can.
    copy = "INSERT INTO main.orders SELECT * FROM staged.orders WHERE rowid > 0"
    attach = "ATTACH '{}' AS staged".format(str(staged).replace("'", "''"))
    return ["/usr/bin/sqlite3", str(out / schema.DATABASE), attach, copy]


def many_files(data: Path, scratch: Path, out: Path) -> list[str]:
    staged = stage_table(scratch, sorted((data / "daily").iterdir()), "daily")
    return [sys.executable, "-S", __file__, str(staged), str(out)]


def to_postgres(url: str, data: Path, scratch: Path) -> list[str]:
    ready = scratch / "orders.copy"
    if not ready.exists():
        load = postgres.copy("staged from", data / "orders.csv")
        dump = postgres.copy("staged to", ready, "binary")
        postgres.run(url, postgres.create("staged"), load, dump, "DROP TABLE staged", "CHECKPOINT")
    return postgres.psql(url, postgres.copy("orders from", ready, "binary"))


def from_postgres(url: str) -> list[str]:
    """Two sessions each format half of the table, which the server then discards."""
    middle = int(postgres.run(url, "SELECT pg_relation_size('stored_orders') / 8192 / 2"))
    copy = (
        "COPY (SELECT * FROM stored_orders WHERE ctid {} '({},0)') TO '/dev/null' (FORMAT binary)"
    )
    first, second = (shlex.join(postgres.psql(url, copy.format(c, middle))) for c in ("<", ">="))
    return ["sh", "-ec", f"{first} & {second}; wait $!"]


def load_and_move(staged: str, out: str) -> None:
    names = sorted(os.listdir(f"{out}/inbox"))
    with closing(sqlite3.connect(f"{out}/{schema.DATABASE}")) as database:
        database.execute("ATTACH ':memory:' AS memory")
        database.execute("ATTACH ? AS staged", [staged])
        database.execute("CREATE TABLE memory.orders AS SELECT * FROM staged.orders")
        database.execute("DETACH staged")
        each = database.execute("SELECT count(*) FROM memory.orders").fetchone()[0] // len(names)
        copy = "INSERT INTO main.orders SELECT * FROM memory.orders WHERE rowid > ? AND rowid <= ?"
        for number, name in enumerate(names):
            database.execute(copy, [number * each, (number + 1) * each])
            database.commit()
            os.rename(f"{out}/inbox/{name}", f"{out}/processed/{name}")


if __name__ == "__main__":
    load_and_move(*sys.argv[1:])
