"""Finds what today's ABI headers break of an earlier copy."""

import re
import subprocess
import tempfile
from pathlib import Path


def declarations(include: Path) -> dict[str, str]:
    """Return each type and constant, as gcc spells it for Go: one line, with nothing implied."""
    with tempfile.TemporaryDirectory() as scratch:
        headers = sorted(include.glob("weir/abi/*.h"))
        source = "".join(f"#include <{path.relative_to(include)}>\n" for path in headers)
        command = ["gcc", "-xc", "-S", f"-I{include}", f"-fdump-go-spec={scratch}/spec"]
        subprocess.run([*command, f"-o{scratch}/out", "-"], input=source, text=True, check=True)
        spec = Path(scratch, "spec").read_text()
    return dict(re.findall(r"^(?:// )?(?:type|const) _((?:weir|arrow)\w+) (.*)", spec, re.M | re.I))


def breaks(kept: Path, current: Path) -> list[str]:
    found = declarations(current)

    def holds(name: str, before: str) -> bool:
        now = found.get(name, "")
        may_grow = before.startswith("struct { size uint64;")
        return now == before or (may_grow and now.startswith(before.removesuffix("}")))

    return [name for name, before in declarations(kept).items() if not holds(name, before)]
