"""Runs packages against one connection, through the weir program alone."""

import itertools
import os
import string
import subprocess
import tempfile
import unittest
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import]

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("WEIR_PROGRAM", ROOT / "build/bin/weir")).resolve()
HANG_SECONDS = 120
Keys = dict[str, Any]


def sql(statements: str, **keys: Any) -> Keys:
    return {"type": "execute_sql", "connection": "db", "sql": statements, **keys}


def flow(*components: Keys, **keys: Any) -> Keys:
    return {"type": "data_flow", "components": named(components, "c"), **keys}


def sequence(*tasks: Keys, **keys: Any) -> Keys:
    return {"type": "sequence", "tasks": named(tasks, "s"), **keys}


def transaction(*tasks: Keys, **keys: Any) -> Keys:
    return sequence(*tasks, transaction="required", **keys)


def tolerated(task: Keys) -> Keys:
    """The next task runs even if this one fails."""
    return sequence(task | {"continue_on_error": True})


def move_input(load: Keys, target: str) -> Keys:
    """Moves the file that a flow reads."""
    path = load["components"][0]["path"]
    return {"type": "file_system", "operation": "move", "source": path, "destination": target}


def source(query: str, **keys: Any) -> Keys:
    return {"type": "db_source", "connection": "db", "sql": query, **keys}


def destination(table: str = "t", **keys: Any) -> Keys:
    return {"type": "db_destination", "connection": "db", "table": table, **keys}


def to_file(path: str = "out.csv", **keys: Any) -> Keys:
    return {"type": "flat_file_destination", "path": path, "if_exists": "overwrite", **keys}


def named(items: Iterable[Keys], prefix: str) -> list[Keys]:
    return [{"name": f"{prefix}{number}", **item} for number, item in enumerate(items)]


class Case(unittest.TestCase):
    """Each test has a scratch folder, and starts without the tables t and u."""

    connection: Keys
    dialect: Keys

    def environment(self) -> Keys:
        text = Path(os.environ["WEIR_CONFORMANCE"]).read_text()
        loaded: Keys = yaml.safe_load(string.Template(text).safe_substitute(os.environ))
        return loaded

    def setUp(self) -> None:
        environment = self.environment()
        self.connection = environment["connections"]["db"]
        self.dialect = environment.get("dialect", {})
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.file_numbers = itertools.count()
        self.drop("u", "t")

    def fact(self, name: str) -> Any:
        if name not in self.dialect:
            self.skipTest(f"the dialect has no '{name}'")
        return self.dialect[name]

    def need_savepoints(self) -> None:
        if self.dialect.get("savepoint") is False:
            self.skipTest("the connection has no savepoints")

    def drop(self, *tables: str) -> None:
        drops = [sql("drop table if exists ${{ IDENTIFIER(t%d) }}" % i) for i in range(len(tables))]
        self.succeed(*drops, variables={f"t{i}": table for i, table in enumerate(tables)})

    def start_weir(self, *arguments: str) -> "subprocess.Popen[str]":
        process = subprocess.Popen(
            [PROGRAM, *arguments],
            cwd=self.folder,
            env=os.environ | {"WEIR_HOME": str(self.folder / "home")},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def start(
        self, *tasks: Keys, db: Keys | None = None, command: str = "run", **keys: Any
    ) -> "subprocess.Popen[str]":
        """`db` has further keys for the connection, and `keys` for the package."""
        connections = {"db": self.connection | (db or {})} | keys.pop("connections", {})
        name = f"package{next(self.file_numbers)}"
        package = {"weir": 1, "name": name, "connections": connections, **keys}
        text = yaml.safe_dump(package | {"tasks": named(tasks, "t")}, sort_keys=False, width=9999)
        (self.folder / f"{name}.yaml").write_text(text)
        return self.start_weir(command, f"{name}.yaml")

    def finish(self, process: "subprocess.Popen[str]", code: int = 0) -> str:
        """Return all that it printed."""
        output = process.communicate(timeout=HANG_SECONDS)[0]
        self.assertEqual(process.returncode, code, output)
        return output

    def succeed(self, *tasks: Keys, **keys: Any) -> str:
        return self.finish(self.start(*tasks, **keys))

    def expect_failure(self, words: str, *tasks: Keys, code: int = 1, **keys: Any) -> str:
        output = self.finish(self.start(*tasks, **keys), code)
        self.assertIn(words, output)
        return output

    def peak_mib(self, *tasks: Keys) -> int:
        """The most memory that a run takes, which must succeed."""
        process = self.start(*tasks)
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        self.assertEqual(status, 0, output)
        return int(usage.ru_maxrss) >> 10

    def kind_of_failure(self, task: Keys, **keys: Any) -> str:
        note = {"type": "log", "message": "kind=${{ @[System::ErrorKind] }}."}
        handled = task | {"handlers": {"on_failure": named([note], "h")}}
        return self.expect_failure("kind=", handled, **keys).split("kind=")[1].split(".")[0]

    def from_file(self, columns: dict[str, str], lines: Iterable[object], **keys: Any) -> Keys:
        path = self.folder / f"in{next(self.file_numbers)}.csv"
        header = ",".join('"' + name.replace('"', '""') + '"' for name in columns)
        path.write_bytes("".join(f"{line}\n" for line in [header, *lines]).encode())
        return {
            "type": "flat_file_source",
            "path": path.name,
            "delimiter": ",",
            "columns": dict(columns),
            **keys,
        }

    def load_and_move(self, number: int) -> Keys:
        """A transaction that loads t's column v from a file, and moves that to done.csv."""
        given = self.from_file({"v": "int32"}, [number])
        move = {"operation": "move", "source": given["path"], "destination": "done.csv"}
        return transaction(flow(given, destination()), {"type": "file_system", **move})

    def lines(self, path: str = "out.csv") -> list[str]:
        """Without the header."""
        return (self.folder / path).read_bytes().decode().split("\n")[1:-1]

    def rows(self, query: str = "select * from t order by 1", **columns: str) -> list[str]:
        """As lines of CSV, in which NULL is empty and the empty string is quoted."""
        self.succeed(flow(source(query, **({"columns": columns} if columns else {})), to_file()))
        return self.lines()

    def count(self, table: str = "t") -> int:
        return int(self.rows(f"select count(*) as n from {table}")[0])
