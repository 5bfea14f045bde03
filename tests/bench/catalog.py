"""What recording a run costs, and how the catalog's commands fare with a long history."""

import json
import os
import re
import sqlite3
import statistics
import subprocess
import timeit
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import measure
import targets
import tools
from make_data import DAILY_FILES
from tools import WEIR, Paths
from workloads import WORKLOADS

NAME = "catalog"
ROWS = 500_000  # valgrind is slow, and a fixed cost weighs more on fewer
EXECUTIONS = 100_000
QUICK_SECONDS = 0.1
MOST_FLUSHES = 8


def observed(paths: Paths, name: str, catalog: str, observer: list[str]) -> str:
    """Run a workload under a program, and return what that wrote to the file `observed`."""
    measure.reset(next(workload for workload in WORKLOADS if workload.name == name), paths)
    env = os.environ | {"WEIR_HOME": str(paths.scratch / "home"), "WEIR_CATALOG": catalog}
    measure.wall_time([*observer, *tools.command(WEIR, name, paths)], env)
    return (paths.scratch / "observed").read_text()


def instructions(paths: Paths, name: str, catalog: str) -> int:
    valgrind = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={paths.scratch}/observed"]
    return int(re.findall(r"^summary: (\d+)", observed(paths, name, catalog, valgrind), re.M)[0])


def flushes(paths: Paths, catalog: str, name: str = "many_files") -> int:
    strace = ["strace", "-f", "--trace=fsync,fdatasync", f"--output={paths.scratch}/observed"]
    return observed(paths, name, catalog, strace).count("sync(")


def add_history(path: Path) -> str:
    """Copy the newest execution, with its tasks, and return the file of its package."""
    with closing(sqlite3.connect(path)) as database, database:
        query = "select execution_id, path from weir_executions order by created desc"
        execution, package = database.execute(query).fetchone()
        numbers = f"with n(i) as (select 1 union all select i + 1 from n where i < {EXECUTIONS})"
        for table in "weir_stored_executions", "weir_stored_tasks", "weir_stored_rows":
            names = [row[1] for row in database.execute(f"pragma table_info({table})")]
            changed = {"execution_id": "printf('%024x', i)"}
            changed["created"] = "datetime(created, -i || ' minutes')"
            cells = ", ".join(changed.get(name, name) for name in names)
            copies = f"select {cells} from n, {table} where execution_id = ?"
            database.execute(f"{numbers} insert into {table} {copies}", [execution])
    return str(package)


def page_seconds(paths: Paths, package: str, env: dict[str, str]) -> float:
    """Time what the page asks for: the list, and then the newest execution."""
    with subprocess.Popen([paths.weir, "ui", package], env=env, stdout=subprocess.PIPE) as server:
        assert server.stdout
        url = server.stdout.readline().decode().strip() + "api/packages/0/executions"
        direct = build_opener(ProxyHandler({}))

        def visit() -> None:
            newest = json.load(direct.open(url))["executions"][0]["execution_id"]
            json.load(direct.open(f"{url}/{newest}"))

        try:
            return statistics.median(timeit.repeat(visit, number=1, repeat=9))
        finally:
            server.terminate()


def judge(paths: Paths, data: Path) -> Iterator[tuple[str, str]]:
    paths = replace(paths, data=data)
    without, recorded = flushes(paths, "off"), flushes(paths, "")
    counts = f"{without:,}, and {recorded:,} recorded"
    yield targets.verdict(recorded < without * 1.01), f"no flush for each file ({counts})"
    each = flushes(paths, "", "many_files_atomic") / DAILY_FILES
    claim = f"an atomic load and move takes at most {MOST_FLUSHES} flushes ({each:.2f})"
    yield targets.verdict(round(each, 1) <= MOST_FLUSHES), claim
    for name in "transform", "many_files":
        added = 100 * (instructions(paths, name, "") / instructions(paths, name, "off") - 1)
        claim = f"recording adds under 3% to the instructions of {name} ({added:.2f}%)"
        yield targets.verdict(added < 3), claim

    package = add_history(paths.scratch / "home/catalog.db")
    env = os.environ | {"WEIR_HOME": str(paths.scratch / "home")}
    commands = [["list"], ["list", "--package", package], ["list", "--status", "failed"]]
    for command in *commands, ["show", f"{EXECUTIONS // 2:024x}"]:
        arguments = [str(paths.weir), "execution", *command]
        seconds = statistics.median(measure.wall_time(arguments, env) for _ in range(9))
        claim = f"execution {' '.join(command[:2])} takes under {QUICK_SECONDS} s"
        among = f"with {EXECUTIONS:,} executions ({seconds:.3f} s)"
        yield targets.verdict(seconds < QUICK_SECONDS), f"{claim} {among}"
    seconds = page_seconds(paths, package, env)
    claim = f"the page's history comes in under {QUICK_SECONDS} s there ({seconds:.3f} s)"
    yield targets.verdict(seconds < QUICK_SECONDS), claim
