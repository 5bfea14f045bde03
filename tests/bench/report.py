"""Print the results, and what they were measured on, as Markdown."""

import os
import platform
import re
import subprocess
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from results import Results
from tools import FLOOR, MARIADB, PSQL, SQLITE_SHELLS, WEIR

MODULES = {"adbc": "adbc_driver_sqlite"}


def print_table(all_results: Iterable[Results]) -> None:
    print("| Workload | Tool | Median seconds | Range | MiB | Speed against the best peer |")
    print("|---|---|--:|--:|--:|---|")
    for results in all_results:
        for tool in results.workload.tools:
            if tool in results.seconds or tool in results.failures:
                print(f"| {results.workload.name} | {tool} | {' | '.join(cells(results, tool))} |")


def cells(results: Results, tool: str) -> list[str]:
    if tool in results.failures:
        return ["failed", "", "", ""]
    seconds, median = results.seconds[tool], results.median(tool)
    places = 4 if median < 0.1 else 2
    peers = results.workload.peers
    speedup = None if tool in peers else results.speedup(peers, tool)
    return [
        f"{median:.{places}f}",
        f"{min(seconds):.{places}f}-{max(seconds):.{places}f}",
        f"{results.mib[tool]:.0f}",
        f"{speedup[0]:.2f}x {speedup[1]}" if speedup else "",
    ]


def print_setting(tools: Iterable[str], weir: Path) -> None:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    print(f"CPU: {model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores")
    named = [tool for tool in tools if tool != FLOOR and not tool.startswith(f"{WEIR}-")]
    print("\nVersions:", ", ".join(f"{tool} {version(tool, weir)}" for tool in named))


def version(tool: str, weir: Path) -> str:
    if tool == "python":
        return platform.python_version()
    clients = {PSQL: Path(PSQL), MARIADB: Path(MARIADB)}
    if program := (SQLITE_SHELLS | clients | {WEIR: weir}).get(tool):
        printed = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
        number = re.search(r"\d+\.\d+[^\s,]*", printed.split("Distrib")[-1])
        return number[0] if number else "unknown"
    return str(import_module(MODULES.get(tool, tool)).__version__)
