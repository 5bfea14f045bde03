"""The speed and memory that weir promises."""

from collections.abc import Iterator
from dataclasses import dataclass

from results import Results
from shapes import SHAPES
from tools import ONE_THREAD, WEIR

ROWS = 5_000_000
SHAPE = "plain"
MISSED = "missed"


@dataclass(frozen=True)
class Target:
    speedup: float
    against: tuple[str, ...] = ()  # left empty, every peer of the workload
    mib: int | None = None


TARGETS = {
    "transform": Target(4, mib=100),
    "dirty": Target(4, mib=100),
    "lookup": Target(4, mib=512),
    "aggregate": Target(2, mib=512),
    "sort": Target(2.5, mib=512),
    "to_sqlite": Target(1.5, mib=100),
    "to_postgres": Target(1.7, mib=100),
    "from_postgres": Target(1.8, mib=100),
    "to_parquet": Target(1.1),
    "many_files": Target(1.15),
    "many_files_atomic": Target(0.6),
    "startup": Target(2, against=("python",)),
} | {name: Target(2, mib=512 if shape.group_by else 100) for name, shape in SHAPES.items()}
TWO_THREADS = 1.8


def judge(results: Results) -> Iterator[tuple[str, str]]:
    """Yield a verdict and its grounds for each target of the workload."""
    name = results.workload.name
    if not (target := TARGETS.get(name)):
        return
    peers = target.against or results.workload.peers
    claim = f"{name} at least {target.speedup}x the fastest of {', '.join(peers)}"
    speedup = results.speedup(peers)
    # Leaving out the fastest peer must not be a way to meet a target.
    if speedup and all(peer in results.seconds for peer in peers):
        yield verdict(speedup[0] >= target.speedup), f"{claim} ({speedup[0]:.2f}x)"
    else:
        yield "not judged", f"{claim} (not every tool was timed)"
    if gain := results.speedup([ONE_THREAD]):
        claim = f"{name} at least {TWO_THREADS}x as fast as on one thread ({gain[0]:.2f}x)"
        yield verdict(gain[0] >= TWO_THREADS), claim
    if target.mib and WEIR in results.seconds:
        mib = results.mib[WEIR]
        yield verdict(mib < target.mib), f"{name} under {target.mib} MiB ({mib:.0f} MiB)"


def verdict(met: bool) -> str:
    return "met" if met else MISSED
