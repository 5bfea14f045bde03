"""The command line that makes each tool do a workload."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

import floors
import imported
import mariadb
import postgres
import shapes
from schema import DATABASE

HERE = Path(__file__).resolve().parent
WEIR = "weir"
SQLITE_SHELLS = {
    "sqlite3-system": Path("/usr/bin/sqlite3"),
    "sqlite3-conda": Path(sys.prefix) / "bin" / "sqlite3",
}
PSQL = "psql"
MARIADB = "mariadb"
WEIR_BY_ODBC = "weir-odbc"
FLOOR = "floor"
ONE_THREAD, TAPPED, IMPORTED = "weir-1-thread", "weir-tapped", "weir-dtsx"
COUNT_ROWS = "SELECT count(*) FROM t"


@dataclass(frozen=True)
class Paths:
    weir: Path
    data: Path
    out: Path
    scratch: Path
    postgres: str = ""  # the URL of a server, if a workload needs one
    maria: mariadb.Server = mariadb.Server()


def load_mariadb(tool: str, paths: Paths) -> list[str]:
    if tool == MARIADB:
        return paths.maria.client(mariadb.load_data(paths.data / "orders.csv"))
    connector = "mysql" if tool == WEIR else "odbc"
    address = paths.maria.url if tool == WEIR else paths.maria.connection_string
    package = ["packages/to_server.yaml", "--env", f"packages/{connector}.env.yaml"]
    parameters = ["-p", f"data={paths.data}", "-p", f"url={address}"]
    return [str(paths.weir), "run", *package, *parameters, "--quiet"]


def floor(workload: str, paths: Paths) -> list[str]:
    if workload == "to_postgres":
        return floors.to_postgres(paths.postgres, paths.data, paths.scratch)
    if workload == "from_postgres":
        return floors.from_postgres(paths.postgres)
    in_sqlite = floors.to_sqlite if workload == "to_sqlite" else floors.many_files
    return in_sqlite(paths.data, paths.scratch, paths.out)


def convert_shape(tool: str, name: str, paths: Paths) -> list[str]:
    if tool == WEIR:
        return run_text(paths, "shape.yaml", shapes.package(name, paths.data, paths.out))
    shape = shapes.SHAPES[name]
    facts = json.dumps(
        {key: getattr(shape, key) for key in ("types", "encoding", "spoilt", "group_by")}
    )
    files = [str(paths.data / f"{name}.csv"), str(paths.out)]
    return [sys.executable, "-m", "peers.shapes", tool, facts, *files]


def run_text(paths: Paths, name: str, package: str) -> list[str]:
    (paths.scratch / name).write_text(package)
    return [str(paths.weir), "run", str(paths.scratch / name), "--quiet"]


def command(tool: str, workload: str, paths: Paths) -> list[str]:
    """Return the arguments, to be run in HERE, where Python finds the peers."""
    data, out, database = str(paths.data), str(paths.out), str(paths.out / DATABASE)
    if tool == FLOOR:
        return floor(workload, paths)
    if tool == ONE_THREAD:
        return [*command(WEIR, workload, paths), "--threads=1"]
    if tool == TAPPED:
        return [*command(WEIR, workload, paths), f"--tap=transform:orders={out}/tap.csv"]
    if tool == IMPORTED:
        return run_text(paths, "transform.dtsx", imported.transform(paths.data, paths.out))
    if workload in shapes.SHAPES:
        return convert_shape(tool, workload, paths)
    if workload == "to_mariadb":
        return load_mariadb(tool, paths)
    if tool == WEIR:
        name = "to_server" if workload == "to_postgres" else workload
        package = str(HERE / "packages" / f"{name}.yaml")
        parameters = [] if workload == "to_postgres" else ["-p", f"out={out}"]
        if workload not in ("startup", "many_files", "many_files_atomic", "from_postgres"):
            parameters += ["-p", f"data={data}"]
        if workload.endswith("_postgres"):
            parameters += ["-p", f"url={paths.postgres}"]
        return [str(paths.weir), "run", package, *parameters, "--quiet"]
    if tool == PSQL:
        load = postgres.copy("orders from", paths.data / "orders.csv")
        dump = postgres.copy("stored_orders to", paths.out / "orders.csv")
        return postgres.psql(paths.postgres, load if workload == "to_postgres" else dump)
    if tool in SQLITE_SHELLS:
        orders = json.dumps(f"{data}/orders.csv", ensure_ascii=False)  # the shell's own quoting
        load = f".import --csv --skip 1 {orders} orders"
        return [str(SQLITE_SHELLS[tool]), database, COUNT_ROWS if workload == "startup" else load]
    if workload == "startup":
        # Loading site and runpy would take about as long as the job itself.
        code = f"import sqlite3; print(*sqlite3.connect({database!r}).execute({COUNT_ROWS!r}))"
        return [sys.executable, "-S", "-c", code]
    return [sys.executable, "-m", f"peers.with_{tool}", workload, data, out]
