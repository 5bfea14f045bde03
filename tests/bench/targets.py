"""The speed and memory that weir promises."""

from collections.abc import Iterator
from dataclasses import dataclass

from results import Results
from tools import SQLITE_SHELLS, WEIR

ROWS = 5_000_000
SHAPE = "plain"
MISSED = "missed"


@dataclass(frozen=True)
class Target:
    speedup: float
    against: tuple[str, ...] = ()  # left empty, every peer of the workload
    mib: int | None = None


TARGETS = {
    "transform": Target(2.5, mib=100),
    "dirty": Target(2.5, mib=100),
    "lookup": Target(3, mib=512),
    "aggregate": Target(1.5, mib=512),
    "sort": Target(1.5, mib=512),
    "to_sqlite": Target(1.6, against=tuple(SQLITE_SHELLS)),
    "to_postgres": Target(1.6),
    "from_postgres": Target(1.2),
    "startup": Target(2, against=("python",)),
}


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
    if target.mib and WEIR in results.seconds:
        mib = results.mib[WEIR]
        yield verdict(mib < target.mib), f"{name} under {target.mib} MiB ({mib:.0f} MiB)"


def verdict(met: bool) -> str:
    return "met" if met else MISSED
