"""Whatever befalls a load, the next run leaves each file loaded and archived exactly once."""

import itertools
import os
import random
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from load import Broken, Load
from relay import Relay, lose_request

SERVERS = Path(__file__).resolve().parents[2] / "servers"
ALONE = ["sqlite", "postgres_stock", "postgres_limited", "mariadb", "odbc_postgres"]
TWO_PHASE = ["postgres+sqlite", "mariadb+sqlite", "postgres+mariadb", "postgres_limited+mariadb"]
MIXES = ALONE + TWO_PHASE
DISK_CALLS = ["write", "fdatasync", "renameat2", "unlink", "mkdir", "rmdir"]
CALLS = [*DISK_CALLS, "sendto"]
KILL = "signal=KILL"


class Case(unittest.TestCase):
    def load(self, mix, **keys):
        return Load(Path(self.enterContext(tempfile.TemporaryDirectory())).resolve(), mix, **keys)

    def sweep(self, load, attempt, calls, least, files=1):
        """Calls `attempt(call, nth)` for each, until the run no longer comes that far."""
        steps = 0
        for call in calls:
            for nth in itertools.count(1):
                load.deliver(files)
                was_reached = attempt(call, nth)
                try:
                    load.finish()
                except Broken as error:
                    raise Broken(f"at {call} number {nth}: {error}") from None
                if not was_reached:
                    break
                steps += 1
        self.assertGreaterEqual(steps, least)

    def each(self, mixes, test, **keys):
        for mix in mixes:
            with self.subTest(mix):
                test(self.load(mix, **keys))

    def first_flush_after_prepare(self, load):
        """Found by what `weir recover` reports when the state folder is hidden from it."""
        for nth in itertools.count(1):
            load.deliver(1)
            self.assertTrue(load.run_with_fault("fdatasync", KILL, nth))
            (load.work / "state").rename(load.work / "hidden")
            report = load.weir("recover", "load.yaml", codes=(0, 1))
            load.lose_state_folder()
            (load.work / "hidden").rename(load.work / "state")
            load.finish()
            if "of which there is no record" in report:
                return nth


class Kill(Case):
    def test_at_every_step(self):
        def test(load):
            self.sweep(load, lambda call, nth: load.run_with_fault(call, KILL, nth), CALLS, 25)

        self.each(MIXES, test)

    def test_that_loses_the_state_folder(self):
        def test(load):
            def attempt(call, nth):
                was_reached = load.run_with_fault(call, KILL, nth)
                load.lose_state_folder()
                return was_reached

            self.sweep(load, attempt, ["fdatasync", "renameat2", "unlink", "sendto"], 15)

        self.each(ALONE, test)

    def test_at_every_step_of_recovery(self):
        def test(load):
            undecided = self.first_flush_after_prepare(load)
            # SQLite's commit takes five flushes, and has been decided by the last.
            for first_kill in undecided, undecided + 4:

                def attempt(call, nth):
                    self.assertTrue(load.run_with_fault("fdatasync", KILL, first_kill))
                    return load.run_with_fault(call, KILL, nth, recovers=True)

                self.sweep(load, attempt, CALLS, 10)

        self.each(["postgres+sqlite", "mariadb+sqlite"], test)

    def test_at_a_thousand_random_moments(self):
        moments = random.Random(1)

        def test(load):
            load.deliver(4)
            start = time.monotonic()
            load.start().wait()
            length = time.monotonic() - start
            load.finish()
            kills = 0
            while kills < 1000 / len(MIXES):
                load.deliver(4)
                # The later ones fall on recovery too.
                for _ in range(3):
                    process = load.start()
                    time.sleep(moments.uniform(0, length))
                    process.kill()
                    kills += process.wait() == -9
                load.finish()

        self.each(MIXES, test)

    def test_under_a_run_key(self):
        def test(load):
            def attempt(call, nth):
                return load.run_with_fault(call, KILL, nth)

            self.sweep(load, attempt, ["write", "fdatasync", "sendto"], 15, files=2)

        self.each(["sqlite", "postgres_limited", "postgres+mariadb"], test, resumes=True)

    def test_of_a_plain_run_that_is_then_resumed(self):
        load = self.load("sqlite", resumes=True)

        def attempt(call, nth):
            load.options = []
            was_reached = load.run_with_fault(call, KILL, nth)
            load.options = ["--resume"]
            # Each of the two commits takes five flushes.
            return was_reached and nth < 10

        self.sweep(load, attempt, ["fdatasync"], 9, files=2)


class Overlap(Case):
    def test_of_three_runs_on_one_inbox(self):
        def test(load):
            package = load.work / "load.yaml"
            package.write_text(package.read_text().replace("{", '{"concurrency": "allow", ', 1))
            for _ in range(3):
                load.deliver(30)
                for process in [load.start() for _ in range(3)]:
                    process.wait()
                load.finish()

        self.each(MIXES, test)


class Disk(Case):
    def test_that_is_full(self):
        def test(load):
            def attempt(call, nth):
                return load.run_with_fault(call, "error=ENOSPC", nth)

            self.sweep(load, attempt, DISK_CALLS, 25)

        self.each(["postgres_limited", "postgres+sqlite"], test)

    def cut_at_every_flush(self, load, skips=lambda path: False):
        def attempt(names, nth):
            return load.run_to_power_cut(nth, names == "names are kept", skips)

        self.sweep(load, attempt, ["names are lost", "names are kept"], 10, files=2)

    def test_whose_power_is_cut(self):
        self.each(MIXES, self.cut_at_every_flush)

    def test_whose_power_is_cut_under_a_run_key(self):
        self.each(["sqlite", "postgres+sqlite"], self.cut_at_every_flush, resumes=True)

    def test_the_lane_fails_without_a_flush(self):
        for flush, skips, resumes in [
            ("of the journal", lambda path: path.endswith(".journal"), False),
            ("of the folders", lambda path: Path(path).name in ("in", "done"), False),
            ("of the database", lambda path: path.endswith("a.db"), False),
            ("of the checkpoint", lambda path: "/checkpoints/" in path, True),
        ]:
            with self.subTest(flush), self.assertRaisesRegex(Broken, r"has \[|files are|no table"):
                self.cut_at_every_flush(self.load("sqlite", resumes=resumes), skips)

    def test_the_lane_fails_without_recovery(self):
        load = self.load("sqlite")

        def attempt(call, nth):
            was_reached = load.run_with_fault(call, KILL, nth)
            for folder in load.work.glob("**/.weir"):
                shutil.rmtree(folder)
            return was_reached

        with self.assertRaisesRegex(Broken, r"sqlite has \[\]"):
            self.sweep(load, attempt, ["fdatasync"], 1)


class Network(Case):
    COMMITS = [
        ("postgres_limited", b"commit\0"),
        ("mariadb", b"xa commit"),
        ("postgres+sqlite", b"prepare transaction"),
        ("postgres+sqlite", b"commit prepared"),
        ("postgres+mariadb", b"commit\0"),
        ("mariadb+postgres", b"xa prepare"),
        ("mariadb+postgres", b"xa commit"),
    ]

    def strike_each_commit(self, strike, mend=lambda: None):
        for mix, trigger in self.COMMITS:
            with self.subTest(mix=mix, trigger=trigger):
                load = self.load(mix)
                server = load.connections[load.names[0]]
                self.server = "postgres" if server["type"] == "postgres" else "mariadb"
                relay = Relay(server["url"], trigger, strike)
                self.addCleanup(relay.close)
                server["url"] = relay.url
                load.write_packages()
                load.deliver(2)
                load.start().wait()
                mend()
                self.assertTrue(relay.has_struck.is_set())
                load.finish()

    def control(self, command):
        folder = Path(os.environ["WEIR_TEST_SERVERS"], self.server)
        subprocess.run([SERVERS / f"{self.server}.sh", command, folder], check=True)

    def test_that_loses_a_commit(self):
        self.strike_each_commit(lose_request)

    def test_that_loses_its_reply(self):
        def lose_reply(client, server, message):
            server.sendall(message)
            lose_request(client, server, message)

        self.strike_each_commit(lose_reply)

    def test_whose_server_crashes_during_a_commit(self):
        def crash(client, server, message):
            server.sendall(message)
            self.control("crash")
            client.close()

        self.strike_each_commit(crash, mend=lambda: self.control("restart"))
