"""A load into one or two databases, the faults that befall it, and what must hold afterwards."""

import itertools
import json
import os
import shutil
import socket
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

from disk import Disk

BUILD = Path(__file__).resolve().parents[3] / "build"
WEIR = str(BUILD / "bin/weir")
ROWS_IN_A_FILE = 3
Keys = dict[str, Any]


class Broken(AssertionError):
    """A row or a file was lost or doubled, or something was left behind."""


def connection(name: str) -> Keys:
    if name == "sqlite":
        return {"type": "sqlite", "path": "a.db"}
    address = os.environ[f"WEIR_TEST_{name.upper()}"]
    if name.startswith("odbc"):
        return {"type": "odbc", "connection_string": address}
    return {"type": "mysql" if name == "mariadb" else "postgres", "url": address}


class Load:
    """Each file is loaded into every database and archived, in one transaction.

    If it `resumes`, files stay where they are, and only the checkpoint knows which were loaded.
    """

    def __init__(self, folder: Path, mix: str, resumes: bool = False) -> None:
        self.folder, self.work, self.resumes = folder, folder / "work", resumes
        self.names = mix.split("+")
        self.connections = {name: connection(name) for name in self.names}
        self.environment = os.environ | {"WEIR_HOME": str(self.work / "state")}
        self.environment["WEIR_CATALOG"] = "off"
        self.numbers = itertools.count()
        self.files: list[str] = []
        self.expected: list[str] = []
        self.options: list[str] = []
        (self.work / "in").mkdir(parents=True)
        owners = {name: connection(name.replace("limited", "stock")) for name in self.names}
        script = "drop table if exists lane; create table lane (id bigint)"
        self.write("make", [self.sql(name, name, script) for name in self.names], owners)
        self.weir("run", "make.yaml")
        self.write_packages()

    def write(self, name: str, tasks: list[Keys], connections: Keys) -> None:
        package = {"weir": 1, "connections": connections, "tasks": tasks}
        (self.work / f"{name}.yaml").write_text(json.dumps(package))

    @staticmethod
    def sql(name: str, database: str, script: str) -> Keys:
        return {"name": name, "type": "execute_sql", "connection": database, "sql": script}

    def write_packages(self) -> None:
        file = "${{ file }}"
        columns = {"id": "int64"}
        read = {"name": "read", "type": "flat_file_source", "path": file, "columns": columns}
        table = {"type": "db_destination", "input": "read", "table": "lane"}
        writes = [{"name": name, "connection": name, **table} for name in self.names]
        steps: list[Keys] = [{"name": "load", "type": "data_flow", "components": [read, *writes]}]
        move = {"type": "file_system", "operation": "move", "source": file, "destination": "done/"}
        if not self.resumes:
            steps.append({"name": "move", **move})
        one = {"name": "one", "type": "sequence", "transaction": "required", "tasks": steps}
        each = {"name": "each", "type": "foreach", "files": "in", "as": "file", "tasks": [one]}
        self.write("load", [each | {"delay_validation": True}], self.connections)

        checks = []
        for name in self.names:
            source = {"name": "read", "type": "db_source", "connection": name, "table": "lane"}
            out = {"name": "out", "type": "flat_file_destination", "path": f"../{name}.csv"}
            components = [source, out | {"if_exists": "overwrite"}]
            checks.append({"name": name, "type": "data_flow", "components": components})
            checks.append(self.sql(f"clear_{name}", name, "delete from lane"))
        self.write("check", checks, self.connections)

    def weir(self, *arguments: str, codes: tuple[int, ...] = (0,)) -> str:
        done = subprocess.run(
            [WEIR, *arguments], cwd=self.work, env=self.environment, capture_output=True, text=True
        )
        if done.returncode not in codes:
            raise Broken(f"{' '.join(arguments)} exited with {done.returncode}:\n{done.stderr}")
        return done.stderr

    def deliver(self, files: int) -> None:
        for _ in range(files):
            ids = [str(next(self.numbers)) for _ in range(ROWS_IN_A_FILE)]
            self.files.append(f"{ids[0]}.csv")
            (self.work / "in" / self.files[-1]).write_text("\n".join(["id", *ids, ""]))
            self.expected += ids
        self.options = ["--run-key", self.files[0]] if self.resumes else []

    def start(self, *before: str, recovers: bool = False, **keys: Any) -> "subprocess.Popen[bytes]":
        run = ["run", "load.yaml", "--quiet", "--threads", "1", *self.options]
        command = [*before, WEIR, *(["recover", "load.yaml"] if recovers else run)]
        keys.setdefault("env", self.environment)
        return subprocess.Popen(command, cwd=self.work, stderr=subprocess.DEVNULL, **keys)

    def run_with_fault(self, call: str, fault: str, nth: int, recovers: bool = False) -> bool:
        """Return whether the run came as far as that system call."""
        trace = self.folder / "trace"
        injection = ["-e", f"trace={call}", "-e", f"inject={call}:{fault}:when={nth}"]
        code = self.start("strace", "-o", str(trace), *injection, recovers=recovers).wait()
        return code == -9 or "INJECTED" in trace.read_text()

    def run_to_power_cut(self, nth: int, keeps_names: bool, skips: Callable[[str], bool]) -> bool:
        """Cut it just before that flush, or else at the end. Return whether it came that far."""
        disk = Disk(self.work, self.folder / "attic")
        ours, theirs = socket.socketpair()
        hook = {
            "LD_PRELOAD": str(BUILD / "tests/fixtures/flush_hook.so"),
            "WEIR_TEST_FLUSHES": str(theirs.fileno()),
        }
        with theirs:
            process = self.start(env=self.environment | hook, pass_fds=[theirs.fileno()])
        was_reached = False
        with ours, ours.makefile() as flushes:
            for number, descriptor in enumerate(flushes, 1):
                if was_reached := number == nth:
                    process.kill()
                    break
                path = Path(f"/proc/{process.pid}/fd/{descriptor.strip()}")
                if not skips(os.readlink(path)):
                    disk.flush(path)
                ours.sendall(b"!")
            process.wait()
        disk.cut(keeps_names)
        disk.close()
        return was_reached

    def lose_state_folder(self) -> None:
        shutil.rmtree(self.work / "state", ignore_errors=True)

    def finish(self) -> None:
        """Run once more, and raise unless each file then stands loaded exactly once."""
        log = self.weir("run", "load.yaml", *self.options)
        self.check(log)

    def check(self, log: str = "") -> None:
        self.weir("recover", "load.yaml")
        self.weir("run", "check.yaml")
        for name in self.names:
            loaded = (self.folder / f"{name}.csv").read_text().split()[1:]
            if sorted(loaded) != sorted(self.expected):
                raise Broken(f"{name} has {loaded}, and not {self.expected}:\n{log}")
        home = "in" if self.resumes else "done"
        found = [
            str(path.relative_to(self.work))
            for folder in ("in", "done", ".weir", "state/prepared")
            for path in (self.work / folder).rglob("*")
            # A spent journal stays until something lists its folder, if its link was lost.
            if path.is_file() and path.suffix not in (".journal", ".link")
        ]
        if sorted(found) != sorted(f"{home}/{name}" for name in self.files):
            raise Broken(f"the files are {found}, and not {self.files} in {home}:\n{log}")
        for name in self.files:
            (self.work / home / name).unlink()
        self.files, self.expected = [], []
