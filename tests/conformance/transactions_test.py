"""What commits, what does not, and what happens when things stop."""

import signal

from harness import Case, destination, flow, source, sql, to_file, transaction
from harness import move_input, tolerated

RETAINED = {"retain_same_connection": True}
FAILING = sql("insert into t values (null)")


def insert(number, **keys):
    return sql(f"insert into t values ({number})", **keys)


class WithTable(Case):
    def setUp(self):
        super().setUp()
        self.succeed(sql("create table t (id int not null primary key)"))
        self.begin = sql(self.dialect.get("begin", "begin"))

    def load(self, *numbers, **keys):
        return flow(self.from_file({"id": "int32"}, numbers), destination(), **keys)


class Managed(WithTable):
    def test_commit(self):
        read = flow(source("select * from t order by id"), to_file("seen.csv"))
        self.succeed(transaction(insert(1), self.load(2), read))
        self.assertEqual(self.lines("seen.csv"), ["1", "2"])
        self.assertEqual(self.rows(), ["1", "2"])

    def test_rollback_takes_back_rows_and_files(self):
        load = self.load(2)
        move = move_input(load, "moved.csv")
        self.expect_failure("rolled back", transaction(insert(1), load, move, FAILING))
        self.assertEqual(self.count(), 0)
        self.assertTrue((self.folder / move["source"]).exists())

    def test_emptying_and_loading_waits_for_nothing(self):
        self.succeed(insert(1), transaction(sql("delete from t"), self.load(2)))
        self.assertEqual(self.rows(), ["2"])

    def test_parallel_branches_share_it(self):
        loads = [self.load(*range(start, 30_000, 3), after=[]) for start in range(3)]
        self.succeed(transaction(*loads, insert(-1, after=[])))
        self.assertEqual(self.count(), 30_001)

    def test_transaction_control_is_refused(self):
        begin = self.begin["sql"]
        for control in "commit", "rollback", begin, f"/* hidden */ COMMIT; {begin}":
            tasks = transaction(insert(1), sql(control), insert(2))
            self.expect_failure("begin or end a transaction", tasks)
            self.assertEqual(self.count(), 0)

    def test_savepoints_are_allowed(self):
        self.need_savepoints()
        save, back = self.dialect.get("savepoint", ["savepoint a", "rollback to savepoint a"])
        self.succeed(transaction(insert(1), sql(save), insert(2), sql(back)))
        self.assertEqual(self.rows(), ["1"])

    def test_each_isolation_level_is_offered(self):
        if self.dialect.get("isolation") is False:
            asking = transaction(insert(1), isolation="serializable")
            self.expect_failure("does not offer", asking, code=2)
            return
        levels = ["read_uncommitted", "read_committed", "repeatable_read", "serializable"]
        self.succeed(*(transaction(insert(i), isolation=level) for i, level in enumerate(levels)))
        self.assertEqual(self.count(), len(levels))

    def test_isolation_decides_what_is_seen(self):
        if self.dialect.get("one_writer"):
            self.skipTest("nothing else can write during a transaction")
        read = flow(source("select * from t"), to_file())
        for level, seen in ("read_committed", ["1"]), ("repeatable_read", []):
            other = insert(1, transaction="not_supported")
            self.succeed(sql("delete from t"), transaction(read, other, read, isolation=level))
            self.assertEqual(self.lines(), seen, level)

    def test_read_only(self):
        self.succeed(insert(1))
        self.expect_failure("error", insert(2), db={"read_only": True})
        self.expect_failure("read_only", self.load(3), db={"read_only": True}, code=2)
        self.succeed(flow(source("select * from t"), to_file()), db={"read_only": True})
        self.assertEqual(self.lines(), ["1"])


class Manual(WithTable):
    def test_commit_and_rollback(self):
        kept = self.begin, insert(1), self.load(2), sql("commit")
        self.succeed(*kept, self.begin, insert(3), self.load(4), sql("rollback"), db=RETAINED)
        self.assertEqual(self.rows(), ["1", "2"])

    def test_a_failed_flow_takes_back_only_its_own_rows(self):
        self.need_savepoints()
        failing = tolerated(self.load(2, 1))
        self.succeed(self.begin, insert(1), failing, insert(3), sql("commit"), db=RETAINED)
        self.assertEqual(self.rows(), ["1", "3"])

    def test_a_failed_check_spoils_nothing(self):
        self.need_savepoints()
        missing = tolerated(flow(source("select * from u"), to_file(), delay_validation=True))
        self.succeed(self.begin, insert(1), missing, insert(2), sql("commit"), db=RETAINED)
        self.assertEqual(self.rows(), ["1", "2"])

    def test_a_commit_that_succeeds_has_kept_all_but_the_failed_work(self):
        for failing in self.load(2, 1), FAILING:
            tasks = self.begin, insert(1), tolerated(failing), sql("commit")
            process = self.start(sql("delete from t"), *tasks, db=RETAINED)
            process.communicate()
            self.assertEqual(self.rows(), ["1"] if process.returncode == 0 else [])

    def test_one_left_open_is_rolled_back(self):
        self.expect_failure("retain_same_connection", self.begin, insert(1))
        self.expect_failure("still had a transaction open", self.begin, insert(1), db=RETAINED)
        self.assertEqual(self.count(), 0)

    def test_a_retained_session_keeps_its_temporary_tables(self):
        default = ["create temporary table scratch (id int)", "scratch"]
        create, name = self.dialect.get("temporary_table", default)
        load = flow(self.from_file({"id": "int32"}, [7]), destination(name), delay_validation=True)
        self.succeed(sql(create), load, sql(f"insert into t select id from {name}"), db=RETAINED)
        self.assertEqual(self.rows(), ["7"])

    def test_a_resume_repeats_nothing_that_follows_a_dropped_temporary_table(self):
        if "temporary_table" in self.dialect:
            self.skipTest("its temporary tables are not seen to go")
        check = {"type": "assert", "that": 'FILE_EXISTS("open")'}
        span = [sql("create temporary table scratch (id int)"), sql("drop table scratch")]
        process = self.start(*span, insert(1), check, insert(2), db=RETAINED)
        self.finish(process, 1)
        (self.folder / "open").touch()
        self.assertNotIn("run again", self.finish(self.start_weir(*process.args[1:], "--resume")))
        self.assertEqual(self.rows(), ["1", "2"])


class Interrupted(WithTable):
    def test_a_cancel_stops_a_statement_and_rolls_back(self):
        ready = {"type": "log", "message": "about to sleep"}
        process = self.start(transaction(insert(1), ready, sql(self.fact("sleep"))))
        next(line for line in process.stdout if ready["message"] in line)
        process.send_signal(signal.SIGINT)
        self.finish(process, 3)
        self.succeed(insert(1))

    def test_a_timeout_stops_a_statement_and_rolls_back(self):
        slow = sql(self.fact("sleep"), timeout="1s")
        self.expect_failure("timed out", transaction(insert(1), slow))
        self.succeed(insert(1))

    def test_a_timeout_stops_a_source(self):
        read = source(self.fact("sleep"), columns={"n": "int64"})
        self.expect_failure("timed out", flow(read, to_file(), timeout="1s"))

    def test_a_retained_session_outlives_a_timeout(self):
        slow = tolerated(sql(self.fact("sleep"), timeout="1s"))
        self.succeed(slow, insert(1), db=RETAINED)
        self.assertEqual(self.rows(), ["1"])

    def test_a_lost_connection_rolls_back(self):
        tasks = transaction(insert(1), self.load(2), sql(self.fact("end_session")), insert(3))
        self.assertEqual(self.kind_of_failure(tasks), "connection")
        self.assertEqual(self.count(), 0)

    def test_a_lost_manual_transaction_does_not_go_on_without_it(self):
        lose = tolerated(sql(self.fact("end_session")))
        tasks = self.begin, insert(1), lose, insert(2), sql("commit")
        self.expect_failure("connection", *tasks, db=RETAINED)
        self.assertEqual(self.count(), 0)
