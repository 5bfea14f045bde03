"""Run clang-tidy on every compiled file, skipping those that have passed before as they are now."""

import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "weir-tidy"
TIDY = "clang-tidy-22"
# With no limit on the paths that it follows, the analyser takes twice as long as all the rest.
OPTIONS = ["-Wno-unknown-warning-option",
           "-Xclang", "-analyzer-config", "-Xclang", "max-nodes=10000"]


def fingerprint(entry: dict[str, str], settings: bytes) -> str:
    """Cover the command and each file that it reads, wherever the checkout is."""
    command = shlex.split(entry["command"])
    del command[command.index("-o"):command.index("-o") + 2]
    rule = subprocess.check_output([*command, "-M"], cwd=entry["directory"], text=True)
    digest = hashlib.sha256(settings + entry["command"].replace(str(ROOT), "").encode())
    for name in shlex.split(rule.replace("\\\n", " "))[1:]:
        digest.update(Path(entry["directory"], name).read_bytes())
    return digest.hexdigest()


@functools.cache
def standard_library(compiler: str) -> str:
    """Make clang read the headers that this GCC does, and not the system's older ones."""
    archive = subprocess.check_output([compiler, "-print-libgcc-file-name"], text=True)
    return f"--gcc-install-dir={Path(archive.strip()).parent}"


def passes(entry: dict[str, str], build: Path, settings: bytes) -> bool:
    mark = CACHE / fingerprint(entry, settings)
    if mark.exists():
        return True
    command = [TIDY, "--quiet", "-p", str(build), entry["file"]]
    for option in *OPTIONS, standard_library(shlex.split(entry["command"])[0]):
        command.append(f"--extra-arg={option}")
    if entry["file"].endswith(".c"):
        command.append("--header-filter=/weir/abi/")
        # The ABI's version must be a macro, for #if; and its headers are C99, with no #elifdef.
        command.append("--checks=-modernize-macro-to-enum,-readability-use-concise-preprocessor-*")
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    mark.touch()
    return True


def main() -> int:
    build = Path(sys.argv[1])
    entries = json.loads((build / "compile_commands.json").read_text())
    files = list({entry["file"]: entry for entry in entries}.values())
    settings = subprocess.check_output([TIDY, "--version"]).split(b"Default target")[0]
    settings += (ROOT / ".clang-tidy").read_bytes() + Path(__file__).read_bytes()
    CACHE.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda entry: passes(entry, build, settings), files))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
