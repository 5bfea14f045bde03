"""What the catalog records, whatever befalls it or the run."""

import json
import shutil
import socket
import sqlite3
import subprocess
import unittest
from contextlib import closing

from recorded import PROGRAM, SERVER, Case

WAITS = """
weir: 1
concurrency: allow
parameters: {flag: {type: path, default: go}}
tasks: [{name: wait, type: wait_for_file, path: "${{ flag }}", timeout: 2m}]
"""
SAYS = """
weir: 1
concurrency: allow
parameters:
  text: {default: ""}
  count: {type: int32, default: 1}
  key: {sensitive: true, default: null}
tasks: [{name: say, type: log, message: "said ${{ text }} ${{ count }} ${{ key }}"}]
"""


class Records(Case):
    def last(self):
        return self.show(self.listed()[0]["execution_id"])

    def test_a_plain_run(self):
        self.copy_example("daily_load")
        summary = json.loads(self.weir("run", "package.yaml", "--json", "--quiet"))
        execution = self.show(summary["execution_id"])
        self.assertEqual(execution["status"], "succeeded")
        self.assertLessEqual(execution["started"], execution["tasks"][0]["started"])
        for ours, theirs in zip(execution["tasks"], summary["tasks"], strict=True):
            for key in "path", "status", "runs":
                self.assertEqual(ours[key], theirs[key])
            self.assertEqual(ours["counters"], theirs.get("counters", {}))
        query = "select row_count from weir_rows where counter = 'read.error'"
        self.assertEqual(self.sql(query), ["1"])
        self.assertEqual(self.sql("select status from weir_executions"), ["succeeded"])
        self.assertIn("read.error 1", self.weir("execution", "show", summary["execution_id"]))

    def test_failures_and_refusals(self):
        self.write("fails.yaml", "weir: 1\ntasks: [{name: a, type: assert, that: 1 > 2}]")
        self.write("broken.yaml", "weir: 1\ntasks: [{name: a, type: asert}]")
        for name, code, status, words in [
            ("fails", 1, "failed", "fails.yaml:2:"),
            ("broken", 2, "refused", "did you mean 'assert'?"),
            ("absent", 2, "refused", "there is no file"),
        ]:
            self.weir("run", f"{name}.yaml", code=code)
            execution = self.last()
            self.assertEqual((execution["package"], execution["status"]), (name, status))
            self.assertIn(words, execution["messages"][0]["message"])
        self.assertEqual(len(self.listed("--status", "refused")), 2)
        self.assertEqual(len(self.listed("--package", "fails.yaml")), 1)

    def test_no_secret_is_kept(self):
        self.write("p.yaml", SAYS)
        self.weir("run", "p.yaml", "-p", "key=swordfish1", "-p", "text=my swordfish1")
        self.assertEqual([p["value"] for p in self.last()["parameters"]], ["1", None, None])
        execution = self.weir("execution", "create", "p.yaml")
        for secret in "key=swordfish1", "text=postgresql://me:swordfish1@db/x":
            self.refuses("the catalog keeps none", "execution", "set", execution, secret)
        self.weir("execution", "start", execution, "-p", "key=swordfish1")
        self.assertIn("said  1 ***", self.show(execution)["messages"][0]["message"])
        self.weir("run", "p.yaml", "-p", "text=host=db password = swordfish2")
        self.weir("run", "p.yaml", "-p", "key:swordfish3", code=2)
        stored = self.sql("select * from weir_parameters") + self.sql("select * from weir_messages")
        self.assertNotIn("swordfish", "".join(stored))
        for path in self.home.rglob("*"):
            self.assertFalse(path.is_file() and b"swordfish" in path.read_bytes(), path)

    def test_a_path_that_is_not_utf8(self):
        self.write("caf\udce9/p.yaml", SAYS)
        self.weir("run", "caf\udce9/p.yaml")
        self.assertTrue(self.last()["path"].endswith(r"caf\xE9/p.yaml"), self.last())

    def test_twenty_runs_at_once(self):
        self.write("p.yaml", WAITS)
        runs = [self.start("run", "p.yaml") for _ in range(20)]
        self.wait_until(lambda: len(self.listed("--status", "running")) == 20)
        self.write("go", "")
        for run in runs:
            self.finish(run)
        self.assertEqual([each["status"] for each in self.listed()], ["succeeded"] * 20)
        self.assertEqual(self.sql("select count(*) from weir_tasks where runs = 1"), ["20"])

    def test_a_run_that_dies(self):
        self.write("p.yaml", WAITS)
        run = self.start("run", "p.yaml")
        self.wait_until(self.listed)
        run.kill()
        run.wait()
        self.assertEqual([self.last()["status"], self.last()["tasks"][0]["status"]], ["died"] * 2)

    def test_one_that_is_no_longer_heard_from(self):
        self.write("p.yaml", SAYS)
        self.weir("run", "p.yaml")
        self.sql("update weir_stored_executions set status = 'running'")
        self.assertEqual(self.sql("select status from weir_executions"), ["running"])
        self.sql("update weir_stored_executions set heard = '2020-01-01 00:00:00'")
        self.assertEqual(self.sql("select status from weir_executions"), ["died"])

    def test_retention(self):
        self.write("p.yaml", SAYS)
        self.weir("run", "p.yaml")
        self.assertIn("retention_days 0", self.weir("catalog", "--retention-days", "0"))
        self.sql("update weir_stored_executions set created = '2020-01-01 00:00:00'")
        self.weir("run", "p.yaml")
        self.assertEqual(len(self.listed()), 2)
        self.sql("update weir_stored_settings set value = '30' where name = 'retention_days'")
        self.sql("update weir_stored_settings set value = '' where name = 'purged'")
        self.weir("run", "p.yaml")
        for view in "executions", "tasks", "messages":
            self.assertEqual(self.sql(f"select count(*) from weir_{view}"), ["2"])

    def test_a_newer_format_is_left_alone(self):
        self.write("p.yaml", SAYS)
        self.weir("run", "p.yaml")
        self.sql("update weir_stored_settings set value = '2' where name = 'format'")
        self.weir("run", "p.yaml")
        self.assertIn("it has the format 2", self.log)
        self.assertEqual(self.sql("select count(*) from weir_executions"), ["1"])

    def test_the_report_shows_text_as_text(self):
        self.write("p.yaml", SAYS)
        self.weir("run", "p.yaml", "-p", "text=<script>alert(1)</script>")
        execution = self.last()["execution_id"]
        page = self.read(self.weir("execution", "report", execution))
        self.assertIn("said &#60;script&#62;alert(1)", page)
        self.assertNotRegex(page, "<script|src=|href=|url\\(")
        self.assertEqual(self.weir("execution", "report", execution), f"{execution}.1.html")


class Plans(Case):
    def test_create_set_and_start(self):
        self.write("p.yaml", SAYS)
        execution = self.weir("execution", "create", "p.yaml", "-p", "text=a")
        self.refuses("did you mean 'count'?", "execution", "set", execution, "cont=2")
        self.refuses("not a valid int32", "execution", "set", execution, "count=two")
        self.weir("execution", "set", execution, "count=2", "text=--b=c")
        self.refuses("--wrong", "execution", "start", execution, "--wrong")
        summary = json.loads(self.weir("execution", "start", execution, "--json"))
        self.assertEqual(summary["execution_id"], execution)
        self.assertIn("said --b=c 2", self.log)
        for command in ["start"], ["stop"], ["set", "count=3"]:
            self.refuses("has ended: succeeded", "execution", command[0], execution, *command[1:])
        self.refuses("there is no execution", "execution", "show", "nothing")

    def test_a_repeat_has_what_was_given_and_needs_its_secrets_again(self):
        self.write("p.yaml", SAYS)
        for name in "old", "new":
            self.write(f"{name}.yaml", f"parameters: {{text: {name}}}")
        self.weir("run", "p.yaml", "--env", "old.yaml", "-p", "count=2", "-p", "key=swordfish")
        first = self.listed()[0]["execution_id"]
        execution = self.weir("execution", "create", "--like", first, "--env", "new.yaml")
        self.refuses("add -p key=VALUE", "execution", "start", execution)
        self.weir("execution", "start", execution, "-p", "key=swordfish")
        self.assertIn("said new 2 ***", self.log)

    def test_only_one_of_many_starts_runs_it(self):
        self.write("p.yaml", SAYS)
        execution = self.weir("execution", "create", "p.yaml")
        starts = [self.start("execution", "start", execution) for _ in range(6)]
        self.assertEqual(sorted(start.wait() for start in starts), [0, 2, 2, 2, 2, 2])

    def test_stop(self):
        self.write("p.yaml", WAITS)
        unstarted, started = (self.weir("execution", "create", "p.yaml") for _ in range(2))
        run = self.start("execution", "start", started)
        self.wait_until(lambda: self.show(started)["tasks"])
        for execution in unstarted, started:
            self.weir("execution", "stop", execution)
            self.assertEqual(self.show(execution)["status"], "cancelled")
        self.finish(run, code=3)


class Projects(Case):
    MAIN = """
weir: 1
include: [common.yaml]
tasks:
  - {name: own, type: execute_sql, connection: db, sql_file: sql/add.sql}
  - {name: call, type: execute_package, package: parts/child.yaml}
"""
    INBOX = """
weir: 1
include: [common.yaml]
tasks:
  - name: each
    type: foreach
    files: inbox
    as: file
    delay_validation: true
    tasks:
      - {name: run, type: execute_sql, connection: db, sql_file: "${{ file }}"}
      - {name: move, type: file_system, operation: move, source: "${{ file }}", destination: done/}
"""
    CHILD = """
weir: 1
include: [../common.yaml]
tasks: [{name: add, type: execute_sql, connection: db, sql: "insert into t values ('child 1')"}]
"""

    def setUp(self):
        super().setUp()
        self.write("shop/main.yaml", self.MAIN)
        self.write("shop/common.yaml", "connections: {db: {type: sqlite, path: data.db}}")
        self.write("shop/parts/child.yaml", self.CHILD)
        self.write("shop/sql/add.sql", "create table if not exists t (v); insert into t values (1)")

    def rows_from(self, *options):
        self.execution = self.weir("execution", "create", *options)
        self.weir("execution", "start", self.execution)
        with closing(sqlite3.connect(self.folder / "shop/data.db")) as database:
            return [row[0] for row in database.execute("select v from t")][-2:]

    def test_a_version_runs_as_it_was_and_finds_its_data(self):
        for _ in range(2):
            self.assertEqual(self.weir("deploy", "shop"), "shop version 1")
        self.write("shop/parts/child.yaml", self.CHILD.replace("child 1", "child 2"))
        self.write("shop/sql/add.sql", "insert into t values (2)")
        self.assertEqual(self.weir("deploy", "shop"), "shop version 2")
        for name in "parts", "sql":
            shutil.rmtree(self.folder / "shop" / name)
        for name in "main.yaml", "common.yaml":
            self.write(f"shop/{name}", "not yaml: [")
        newest = ["main.yaml", "--project", "shop"]
        self.assertEqual(self.rows_from(*newest, "--version", "1"), [1, "child 1"])
        first = self.execution
        self.assertEqual(self.rows_from(*newest), [2, "child 2"])
        self.assertEqual(self.rows_from("--like", first), [1, "child 1"])
        self.assertEqual(self.show(self.execution)["path"], str(self.folder / "shop/main.yaml"))
        self.refuses("no version 3", "execution", "create", *newest, "--version", "3")
        self.refuses("has no package", "execution", "create", "../a.yaml", "--project", "shop")

    def test_a_version_runs_its_own_script(self):
        self.write("shop/main.yaml", "weir: 1\ntasks: [{name: s, type: script, file: s.py}]")
        self.write("shop/s.py", "raise ValueError('as deployed')")
        self.weir("deploy", "shop")
        self.write("shop/s.py", "pass")
        execution = self.weir("execution", "create", "main.yaml", "--project", "shop")
        self.weir("execution", "start", execution, code=1)
        self.assertIn("as deployed", self.log)

    def test_data_is_never_taken_from_a_version(self):
        self.write("shop/main.yaml", self.INBOX)
        self.write("shop/inbox/batch.sql", "select 'deployed'")
        self.weir("deploy", "shop")
        self.write("shop/inbox/batch.sql", "create table t as select 'tonight' as v")
        self.assertEqual(self.rows_from("main.yaml", "--project", "shop"), ["tonight"])
        self.assertEqual(list((self.folder / "shop/inbox").iterdir()), [])

    def test_sql_that_was_not_deployed_does_not_run(self):
        self.write("shop/main.yaml", self.MAIN.replace("add.sql", "add.ddl"))
        self.write("shop/sql/add.ddl", "select 1")
        self.weir("deploy", "shop")
        execution = self.weir("execution", "create", "main.yaml", "--project", "shop")
        self.refuses("is not in this version", "execution", "start", execution)

    def test_secrets_and_faults_are_refused(self):
        server = "connections: {db: {type: postgres, url: 'postgresql://me%s@db/x'%s}}"
        self.write("shop/live.env.yaml", server % (":swordfish", ""))
        self.write("shop/live.yaml", "parameters: {key: swordfish}")
        for text in [
            server % (":swordfish", ""),
            server % ("", ", password: swordfish"),
            server.replace("@db", "@${{ host }}") % (":swordfish", ""),
            "parameters: {db_password: {default: swordfish}}",
        ]:
            self.write("shop/more.yaml", text)
            self.refuses("more.yaml:1: this is a secret", "deploy", "shop")
        self.write("shop/more.yaml", "weir: 1\ntasks: [{name: a, type: none}]")
        self.refuses("did not load", "deploy", "shop")
        self.write("shop/more.yaml", server % (":${{ key }}", ", password: {from_env: KEY}"))
        self.weir("deploy", "shop")
        self.assertNotIn("swordfish", "".join(self.sql("select contents from weir_stored_files")))


class Trouble(Case):
    def setUp(self):
        super().setUp()
        self.write("p.yaml", SAYS)

    def run_despite_it(self):
        self.weir("run", "p.yaml")
        self.assertIn("the run's record waits in the state folder", self.log)

    def expect_records(self, count):
        self.assertEqual([each["status"] for each in self.listed()], ["succeeded"] * count)
        self.assertEqual(self.sql("select count(*) from weir_messages"), [str(count)])

    @unittest.skipIf(SERVER, "for SQLite")
    def test_a_file_that_is_locked_or_damaged(self):
        self.write("junk", "no database" * 100)
        shutil.copy(self.folder / "junk", self.home / "catalog.db")
        self.run_despite_it()
        (self.home / "catalog.db").unlink()
        self.expect_records(1)
        with closing(sqlite3.connect(self.home / "catalog.db", isolation_level=None)) as holder:
            holder.execute("begin immediate")
            self.run_despite_it()
        self.expect_records(2)

    @unittest.skipIf(SERVER, "for SQLite")
    def test_a_fault_at_each_write_neither_fails_the_run_nor_harms_the_file(self):
        self.weir("run", "p.yaml")
        trace, runs = self.folder / "trace", 1
        for fault in "error=ENOSPC", "signal=KILL":
            for nth in range(1, 100):
                strace = ["strace", "-fo", trace, f"--inject=pwrite64:{fault}:when={nth}"]
                command = [*strace, PROGRAM, "run", "p.yaml", "--quiet"]
                done = subprocess.run(
                    command, cwd=self.folder, env=self.environment, capture_output=True
                )
                runs += 1
                self.assertIn(done.returncode, (0, -9) if "KILL" in fault else (0,))
                self.assertEqual(len(self.listed("--limit", "999")), runs)
                if done.returncode == 0 and "INJECTED" not in trace.read_text():
                    break
        self.assertGreater(runs, 20)
        self.assertEqual(self.sql("pragma integrity_check"), ["ok"])

    @unittest.skipUnless(SERVER, "for PostgreSQL")
    def test_a_server_that_is_busy(self):
        self.weir("run", "p.yaml")
        holder = subprocess.Popen(
            ["psql", "-XqAt", SERVER],
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        with holder:
            print("begin; lock weir_stored_tasks; select 1;", file=holder.stdin, flush=True)
            holder.stdout.readline()
            self.run_despite_it()
        self.expect_records(2)

    def test_a_server_that_never_answers(self):
        with socket.create_server(("127.0.0.1", 0)) as silent:
            url = f"postgresql://me:swordfish@127.0.0.1:{silent.getsockname()[1]}/x"
            self.environment["WEIR_CATALOG"] = url
            self.run_despite_it()
        self.assertNotIn("swordfish", self.log)
