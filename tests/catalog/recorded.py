"""Runs weir in a scratch folder with a catalog of its own.

That is a SQLite file; or, if WEIR_TEST_CATALOG names a PostgreSQL database, a schema in that.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("WEIR_PROGRAM", str(ROOT / "build/bin/weir"))
SERVER = os.environ.get("WEIR_TEST_CATALOG")
HANG_SECONDS = 120


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = os.environ | {"WEIR_HOME": str(self.home), "WEIR_CATALOG": ""}
        if SERVER:
            self.environment["WEIR_CATALOG"] = SERVER
            self.environment["PGOPTIONS"] = "-c search_path=catalog -c client_min_messages=error"
            self.sql("drop schema if exists catalog cascade; create schema catalog")

    def sql(self, statement: str) -> list[str]:
        """Return rows, with | between their values."""
        if SERVER:
            command = ["psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-c", statement, SERVER]
            return subprocess.check_output(command, env=self.environment, text=True).splitlines()
        with closing(sqlite3.connect(self.home / "catalog.db", isolation_level=None)) as database:
            rows = database.execute(statement).fetchall()
        return ["|".join("" if value is None else str(value) for value in row) for row in rows]

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def read(self, name: str) -> str:
        return (self.folder / name).read_text()

    def copy_example(self, name: str) -> None:
        shutil.copytree(ROOT / "configs" / name, self.folder, dirs_exist_ok=True)

    def start(self, *arguments: str) -> "subprocess.Popen[str]":
        process = subprocess.Popen(
            [PROGRAM, *arguments],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def finish(self, process: "subprocess.Popen[str]", code: int = 0) -> str:
        """Return its output. What it logged is left in `log`."""
        out, self.log = process.communicate(timeout=HANG_SECONDS)
        self.assertEqual(process.returncode, code, out + self.log)
        return out

    def weir(self, *arguments: str, code: int = 0) -> str:
        return self.finish(self.start(*arguments), code).strip()

    def refuses(self, words: str, *arguments: str) -> None:
        self.weir(*arguments, code=2)
        self.assertIn(words, self.log)

    def show(self, execution: str) -> Any:
        return json.loads(self.weir("execution", "show", execution, "--json"))

    def listed(self, *options: str) -> Any:
        return json.loads(self.weir("execution", "list", "--json", *options))["executions"]

    def wait_until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + HANG_SECONDS
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)
