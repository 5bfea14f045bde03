"""The other tools' versions of the workloads: python -m peers.with_TOOL WORKLOAD DATA OUT."""

import sys
from collections.abc import Callable


def run(*workloads: Callable[[str, str], None]) -> None:
    name, data, out = sys.argv[1:]
    # No peer can make a load and a move atomic.
    {each.__name__: each for each in workloads}[name.removesuffix("_atomic")](data, out)
