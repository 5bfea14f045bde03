"""One workload's measurements, gathered over the rounds."""

import statistics
from collections.abc import Iterable
from dataclasses import dataclass, field

from check import Digest, require_same
from measure import Measurement
from tools import WEIR
from workloads import Workload


@dataclass
class Results:
    workload: Workload
    seconds: dict[str, list[float]] = field(default_factory=dict)
    mib: dict[str, float] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    reference: tuple[Digest, str] | None = None

    def add(self, tool: str, measurement: Measurement, digest: Digest | None) -> None:
        """Count a run only if its output agrees with the first one seen."""
        if digest:
            self.reference = self.reference or (digest, tool)
            require_same(digest, *self.reference)
        self.seconds.setdefault(tool, []).extend(measurement.seconds)
        self.mib[tool] = max(self.mib.get(tool, 0), measurement.mib)

    def fail(self, tool: str, reason: str) -> None:
        """Drop the tool's earlier rounds too: a tool that is sometimes wrong has no time."""
        self.failures[tool] = reason
        self.seconds.pop(tool, None)

    def median(self, tool: str) -> float:
        return statistics.median(self.seconds[tool])

    def speedup(self, peers: Iterable[str], tool: str = WEIR) -> tuple[float, str] | None:
        """Return the tool's speed as a multiple of the fastest of these peers, and that peer."""
        timed = [peer for peer in peers if peer in self.seconds]
        if not timed or tool not in self.seconds:
            return None
        best = min(timed, key=self.median)
        return self.median(best) / self.median(tool), best
