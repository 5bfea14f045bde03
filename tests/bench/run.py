#!/usr/bin/env python3
"""Time weir against the fastest other tools, and check that they all give the same output.

Needs GNU time, strace, valgrind, the system's sqlite3, PostgreSQL, MariaDB and its ODBC driver,
and the Python of a conda-forge environment that holds the packages in peers.txt. Exits with 1 if a
tool fails, outputs disagree or a target is missed.
"""

import argparse
import contextlib
import shutil
import sys
from pathlib import Path

import catalog
import check
import components
import control_flow
import dataset
import formats
import functions
import mariadb
import postgres
import report
import shapes
import targets
from measure import ToolFailed, measure
from results import Results
from tools import MARIADB, PSQL, SQLITE_SHELLS, WEIR, Paths
from workloads import SHAPES, WORKLOADS


def parse_arguments() -> argparse.Namespace:
    """Leave in `workloads` and `tools` only those that will run."""
    alone = [control_flow.NAME, components.EACH, components.SCALE, catalog.NAME, formats.NAME]
    alone += [functions.NAME, functions.COMMANDS]
    workloads = [*WORKLOADS, *SHAPES]
    names = [*(workload.name for workload in workloads), *alone]
    tools = list(dict.fromkeys(tool for workload in WORKLOADS for tool in workload.tools))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weir", type=Path, default=Path("build/bin/weir"), help="the program")
    parser.add_argument("--work", type=Path, required=True, help="folder for inputs and outputs")
    parser.add_argument("--rows", type=int, default=targets.ROWS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--shape", choices=dataset.SHAPES, default=targets.SHAPE)
    parser.add_argument("--tools", default=",".join(tools), help="default: %(default)s")
    groups = {"peers": WORKLOADS, "shapes": SHAPES}
    choices = ", ".join([*groups, *names])
    parser.add_argument("workloads", nargs="*", default=names, help=f"any of {choices}")
    args = parser.parse_intermixed_args()
    for group in groups.keys() & args.workloads:
        args.workloads.remove(group)
        args.workloads += [workload.name for workload in groups[group]]

    if min(args.rows, args.rounds) < 1:
        parser.error("--rows and --rounds must be at least 1")
    chosen = set(args.tools.split(","))
    for kind, given, known in ("tool", chosen, tools), ("workload", set(args.workloads), names):
        if unknown := given.difference(known):
            parser.error(f"no {kind} {min(unknown)!r}; there are {', '.join(known)}")
    args.alone = [name for name in alone if name in args.workloads and WEIR in chosen]
    args.workloads = [w for w in workloads if w.name in args.workloads and chosen & set(w.tools)]
    args.tools = [t for t in tools if t in chosen and any(t in w.tools for w in args.workloads)]
    if not args.tools and not args.alone:
        parser.error("none of these tools runs any of these workloads")
    args.weir, args.work = args.weir.resolve(), args.work.resolve()
    programs = SQLITE_SHELLS | {WEIR: args.weir, PSQL: Path(PSQL), MARIADB: Path(MARIADB)}
    for program in ["time", *(str(programs[tool]) for tool in args.tools if tool in programs)]:
        if not shutil.which(program):
            parser.error(f"the program {program} is missing")
    return args


def run_round(results: Results, tools: list[str], paths: Paths) -> None:
    workload = results.workload
    for tool in workload.tools:
        if tool not in tools or tool in results.failures:
            continue
        try:
            measurement = measure(tool, workload, paths)
            # Checking takes longer than running, so a peer is trusted after its first round.
            is_trusted = tool in results.seconds and not tool.startswith(WEIR)
            digest = None if is_trusted else check.digest(tool, workload, paths)
            results.add(tool, measurement, digest)
            outcome = f"{min(measurement.seconds):.4f} s"
        except (ToolFailed, check.BadOutput) as error:
            results.fail(tool, str(error))
            outcome = "failed"
        print(f"  {workload.name} {tool}: {outcome}", file=sys.stderr)


def conclude(all_results: list[Results], judge_targets: bool, notes: list[tuple[str, str]]) -> bool:
    """Print the failures and the verdicts, and return whether all is well."""
    for results in all_results:
        name = results.workload.name
        notes += [("failed", f"{name}, {tool}: {why}") for tool, why in results.failures.items()]
        if results.seconds:
            workload = results.workload
            has_output = workload.files or workload.loads_table or workload.loads_server
            compared = has_output and len(results.seconds) > 1
            agreement = "outputs agree" if compared else "no outputs to compare"
            notes.append((agreement, f"{name} ({', '.join(results.seconds)})"))
        if judge_targets:
            notes += targets.judge(results)
    if not judge_targets:
        notes.append(("not judged", f"targets hold at {targets.ROWS:,} rows, {targets.SHAPE}"))
    for verdict, grounds in notes:
        print(f"- {verdict}: {grounds}")
    return not any(verdict in ("failed", targets.MISSED) for verdict, _ in notes)


def main() -> int:
    args = parse_arguments()
    data = args.work
    if args.workloads or args.alone != [control_flow.NAME]:
        data = dataset.ensure(args.work, args.rows, args.seed, args.shape)
    for name in shapes.SHAPES.keys() & (workload.name for workload in args.workloads):
        shapes.ensure(name, data, args.rows, args.seed)
    scratch = args.work / "bench-scratch"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)

    all_results = [Results(workload) for workload in args.workloads]
    peers = {peer for workload in args.workloads for peer in workload.peers}
    with contextlib.ExitStack() as servers:
        url = servers.enter_context(postgres.server()) if PSQL in peers else ""
        maria = servers.enter_context(mariadb.server()) if MARIADB in peers else mariadb.Server()
        paths = Paths(args.weir, data, scratch / "out", scratch, url, maria)
        # Tools take turns, so that a slow spell of the machine falls on all of them.
        for number in range(1, args.rounds + 1):
            print(f"round {number} of {args.rounds}", file=sys.stderr)
            for results in all_results:
                run_round(results, args.tools, paths)
    notes: list[tuple[str, str]] = []
    if control_flow.NAME in args.alone:
        notes += control_flow.judge(paths, args.rounds)
    if components.EACH in args.alone:
        small = dataset.ensure(args.work, components.SMALL, args.seed, args.shape)
        notes += components.time_each(paths, small, args.rounds)
    if functions.NAME in args.alone:
        million = dataset.ensure(args.work, functions.ROWS, args.seed, args.shape)
        notes += functions.time_each(paths, million, args.rounds)
    if functions.COMMANDS in args.alone:
        small = dataset.ensure(args.work, components.SMALL, args.seed, args.shape)
        notes += functions.time_commands(paths, small)
    if catalog.NAME in args.alone:
        fewer = dataset.ensure(args.work, catalog.ROWS, args.seed, args.shape)
        notes += catalog.judge(paths, fewer)
    for extension in formats.PEERS if formats.NAME in args.alone else []:
        most = min(args.rows, formats.FEWER_ROWS) if extension in ("xml", "xlsx") else args.rows
        for rows in components.SMALL, most:
            inputs = dataset.ensure(args.work, rows, args.seed, args.shape)
            notes += formats.judge(paths, inputs, extension, args.rounds)
    if components.SCALE in args.alone:
        notes += components.judge_scale(paths, args.rounds)

    if all_results:
        print(f"Rows: {args.rows:,}; seed: {args.seed}; shape: {args.shape}", end="; ")
        print(f"rounds: {args.rounds}\n")
        report.print_table(all_results)
        print()
        report.print_setting(args.tools, args.weir)
        print()
    judge_targets = args.rows == targets.ROWS and args.shape == targets.SHAPE
    return 0 if conclude(all_results, judge_targets, notes) else 1


if __name__ == "__main__":
    sys.exit(main())
