"""Time one tool on one workload, as a whole process."""

import os
import shutil
import subprocess
import time
from dataclasses import dataclass

import tools
from workloads import Workload


class ToolFailed(Exception):
    pass


@dataclass(frozen=True)
class Measurement:
    seconds: list[float]
    mib: float


def measure(tool: str, workload: Workload, paths: tools.Paths) -> Measurement:
    # The second time, whatever a floor needs has been made, and cannot disturb it.
    for _ in range(2 if tool == tools.FLOOR else 1):
        reset(workload, paths)
        command = tools.command(tool, workload.name, paths)
    env = os.environ | {"WEIR_HOME": str(paths.scratch / f"home-{workload.name}")}
    seconds, mib = timed_with_peak(command, env, paths)
    if workload.repetitions == 1:
        return Measurement([seconds], mib)
    # Starting GNU time would show in a run this short, so that one was only the warm-up.
    return Measurement([wall_time(command, env) for _ in range(workload.repetitions)], mib)


def timed_with_peak(
    command: list[str], env: dict[str, str], paths: tools.Paths
) -> tuple[float, float]:
    """Return seconds and MiB."""
    # A child's ru_maxrss starts at its parent's size, so the parent must be tiny: GNU time.
    peak = paths.scratch / "peak_kib"
    seconds = wall_time(["time", "--format=%M", f"--output={peak}", *command], env)
    return seconds, int(peak.read_text()) / 1024


def reset(workload: Workload, paths: tools.Paths) -> None:
    """Give every tool the same start: no old output, nothing to flush, the input cached."""
    if paths.out.exists():
        shutil.rmtree(paths.out)
    paths.out.mkdir()
    if workload.prepare:
        workload.prepare(paths)
    os.sync()
    for name in workload.inputs:
        with (paths.data / name).open("rb") as file:
            while file.read(1 << 20):
                pass


def wall_time(command: list[str], env: dict[str, str]) -> float:
    start = time.perf_counter()
    done = subprocess.run(
        command, cwd=tools.HERE, env=env, stdin=subprocess.DEVNULL, capture_output=True
    )
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        message = done.stderr.decode(errors="replace").strip()
        raise ToolFailed(f"exit status {done.returncode}: {message[-2000:]}")
    return seconds
