"""A PostgreSQL server of the benchmark's own, and psql's commands for it."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import schema

SCRIPT = Path(__file__).resolve().parents[1] / "servers/postgres.sh"
# No checkpoint or vacuum falls within a load, and durability is the default.
SETTINGS = {"shared_buffers": "1GB", "max_wal_size": "8GB", "autovacuum": "off"}


@contextmanager
def server() -> Iterator[str]:
    """Yield its URL. Its files are under TMPDIR, which should be on a disk."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            lines = subprocess.check_output([SCRIPT, "start", folder], text=True).splitlines()
            url = dict(line.split("=", 1) for line in lines)["WEIR_TEST_POSTGRES_ADMIN"]
            run(url, *(f"ALTER SYSTEM SET {name} = '{value}'" for name, value in SETTINGS.items()))
            subprocess.run([SCRIPT, "restart", folder], check=True)
            yield url
        finally:
            subprocess.run([SCRIPT, "stop", folder], check=True)


def psql(url: str, *commands: str) -> list[str]:
    options = ["--no-psqlrc", "--quiet", "--tuples-only", "--set=ON_ERROR_STOP=1"]
    return ["psql", *options, *(f"--command={command}" for command in commands), url]


def run(url: str, *commands: str) -> str:
    done = subprocess.run(psql(url, *commands), capture_output=True, text=True)
    if done.returncode != 0:
        raise OSError(f"psql: {done.stderr}")
    return done.stdout.strip()


def create(table: str) -> str:
    return f"CREATE TABLE {table} ({', '.join(map(' '.join, schema.ORDERS.items()))})"


def copy(table_and_direction: str, path: Path, layout: str = "csv header") -> str:
    quoted = str(path).replace("'", "''")
    return f"\\copy {table_and_direction} '{quoted}' {layout}"
