"""Each format's reader and writer, from and to CSV, beside the fastest peers."""

import hashlib
import json
import os
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

import schema
import targets
from measure import timed_with_peak
from tools import WEIR, Paths

NAME = "formats"
# For the formats whose peers are slow. A sheet has only a million.
FEWER_ROWS = 200_000
KINDS = {"csv": "flat_file", "jsonl": "json", "json": "json", "xml": "xml", "xlsx": "excel"}
KINDS["parquet"] = "parquet"
PEERS = {"jsonl": ["duckdb", "polars"], "json": ["duckdb"], "xml": ["lxml"], "xlsx": ["polars"]}
PEERS["parquet"] = ["duckdb"]


def convert(paths: Paths, tool: str, source: Path, target: Path) -> tuple[float, float]:
    """Return seconds and MiB."""
    python = Path(sys.prefix).with_name("format_peers") / "bin/python"
    command = [str(python), "-m", "peers.formats", tool, str(source), str(target)]
    if tool == WEIR:
        read = schema.reader(str(source), schema.ORDERS)
        read["type"] = f"{KINDS[source.suffix[1:]]}_source"
        write = {
            "name": "write",
            "type": f"{KINDS[target.suffix[1:]]}_destination",
            "path": str(target),
        }
        flow = {"name": "flow", "type": "data_flow", "components": [read, write]}
        (paths.scratch / "flow.yaml").write_text(json.dumps({"weir": 1, "tasks": [flow]}))
        command = [str(paths.weir), "run", str(paths.scratch / "flow.yaml")]
    target.unlink(missing_ok=True)
    os.sync()
    return timed_with_peak(command, os.environ | {"WEIR_HOME": str(paths.scratch / "home")}, paths)


def digest(paths: Paths, file: Path) -> bytes:
    """Of its rows, as weir spells them."""
    convert(paths, WEIR, file, paths.scratch / "spelt.csv")
    return hashlib.sha1((paths.scratch / "spelt.csv").read_bytes()).digest()


def judge(paths: Paths, data: Path, extension: str, rounds: int) -> Iterator[tuple[str, str]]:
    orders, sample = data / "orders.csv", paths.scratch / f"orders.{extension}"
    convert(paths, WEIR, orders, sample)
    wanted = digest(paths, orders)
    for verb, source, suffix in ("reading", sample, "csv"), ("writing", orders, extension):
        target = paths.scratch / f"converted.{suffix}"
        runs: dict[str, list[tuple[float, float]]] = {
            tool: [] for tool in [WEIR, *PEERS[extension]]
        }
        differing = []
        for number in range(rounds):
            for tool, times in runs.items():
                times.append(convert(paths, tool, source, target))
                if number == 0 and digest(paths, target) != wanted:
                    differing.append(tool)
        seconds = {tool: statistics.median(run[0] for run in each) for tool, each in runs.items()}
        best = min(PEERS[extension], key=seconds.__getitem__)
        figures = ", ".join(
            f"{tool} {seconds[tool]:.2f} s in {runs[tool][0][1]:.0f} MiB" for tool in runs
        )
        claim = f"{verb} .{extension}, {data.name}, is as fast as {best} ({figures})"
        yield targets.verdict(seconds[WEIR] <= seconds[best]), claim
        if differing:
            yield "failed", f"{verb} .{extension}: the rows of {', '.join(differing)} differ"
