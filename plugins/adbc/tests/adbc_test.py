"""Other makers' drivers, and what is particular to a DuckDB file."""

import os
import signal
import sqlite3
from contextlib import closing

from harness import Case, destination, flow, move_input, source, sql, to_file, transaction

DRIVERS = os.environ["WEIR_TEST_ADBC"] + "/lib/libadbc_driver_%s.so"
COLUMNS = {"id": "int32", "v": "string"}


class Postgres(Case):
    def environment(self):
        keys = {"driver": DRIVERS % "postgresql", "uri": os.environ["WEIR_TEST_POSTGRES"]}
        return {"connections": {"db": {"type": "adbc", **keys}}}

    def load(self, *lines, **keys):
        return flow(self.from_file(COLUMNS, lines), destination(**keys))

    def test_create_append_upsert_and_replace(self):
        self.succeed(self.load("1,a", '2,""', create=True, keys=["id"]))
        self.succeed(self.load("3,"), self.load("1,é", "4,d", mode="upsert"))
        self.succeed(sql("update t set v = ${{ v }} where id = 4"), variables={"v": "it's"})
        self.assertEqual(self.rows(), ["1,é", '2,""', "3,", "4,it's"])
        self.assertEqual(self.kind_of_failure(self.load("9,x", "9,y", mode="replace")), "data")
        self.assertEqual(self.count(), 4)

    def test_types_that_the_driver_has(self):
        kinds = ["bool", "int16", "int64", "float64", "date", "timestamp", "timestamptz", "bytes"]
        line = "true,-7,9007199254740993,0.1,0001-01-01,"
        line += "2026-03-02T10:11:12.5,2026-03-02T00:00:00Z,00ff"
        given = self.from_file({f"c{i}": kind for i, kind in enumerate(kinds)}, [line])
        self.succeed(flow(given, destination(create=True)), flow(given, to_file("expected.csv")))
        self.assertEqual(self.rows(), self.lines("expected.csv"))

    def test_text_is_never_taken_for_another_types_bytes(self):
        self.succeed(sql("create table t (id int, v uuid)"))
        self.expect_failure("uuid", self.load("1," + b"sixteen letters!".hex()))
        self.assertEqual(self.count(), 0)

    def test_rows_and_a_file_commit_or_roll_back_together(self):
        self.addCleanup(self.drop, "weir_commits")
        self.succeed(sql("create table t (id int primary key, v text)"))
        load = self.load("1,a")
        steps = load, move_input(load, "done.csv")
        self.expect_failure("rolled back", transaction(*steps, sql("select 1 / 0")))
        self.assertEqual((self.count(), (self.folder / "done.csv").exists()), (0, False))
        self.succeed(transaction(*steps))
        self.assertEqual((self.count(), (self.folder / "done.csv").exists()), (1, True))

    def test_a_timeout_stops_a_statement(self):
        self.expect_failure("timed out", sql("select 1 as n from pg_sleep(3600)", timeout="1s"))

    def test_a_missing_driver_is_named_and_no_secret_is(self):
        keys = {"driver": "nowhere", "uri": "postgresql://me:swordfish@localhost/x"}
        output = self.expect_failure("nowhere", sql("select 1"), db=keys, code=2)
        self.assertNotIn("swordfish", output)


class Sqlite(Case):
    def environment(self):
        return {
            "connections": {"db": {"type": "adbc", "driver": DRIVERS % "sqlite", "uri": "a.db"}}
        }

    def test_it_is_read_and_not_loaded(self):
        with closing(sqlite3.connect(self.folder / "a.db")) as database:
            database.executescript("create table t (id, v); insert into t values (1, '007')")
        self.assertEqual(self.rows(), ["1,007"])
        self.expect_failure("type sqlite", flow(self.from_file(COLUMNS, ["2,008"]), destination()))


class DuckDb(Case):
    def environment(self):
        return {"connections": {"db": {"type": "duckdb", "path": "a.duckdb"}}}

    def test_validation_makes_no_file(self):
        load = flow(self.from_file(COLUMNS, ["1,a"]), destination(create=True))
        self.succeed(load, command="validate", db={"path": "new.duckdb"})
        self.assertFalse((self.folder / "new.duckdb").exists())

    def test_text_goes_into_its_own_types_and_names_have_any_case(self):
        self.succeed(sql("create table T (V int[], mood enum('ok', 'sad'), at_ms timestamp_ms)"))
        columns = {"v": "string", "mood": "string", "at_ms": "timestamp"}
        self.succeed(
            flow(self.from_file(columns, ['"[1,2]",sad,2026-03-02 10:00:00.5']), destination())
        )
        self.assertEqual(self.rows("select v[2] as v, mood from t"), ["2,sad"])
        self.expect_failure("weir lacks", flow(source("from t"), to_file()), code=2)
        too_fine = self.from_file(columns, ["[],ok,2026-03-02 10:00:00.0005"])
        self.expect_failure("more decimals", flow(too_fine, destination()))

    def test_a_refused_row_cannot_be_redirected_but_a_bad_value_can(self):
        self.succeed(sql("create table t (id int primary key)"))
        write = destination(name="write", on_error="redirect")
        steps = write, to_file("bad.csv", input="write.error", columns=["id"])
        self.expect_failure("no savepoints", flow(self.from_file({"id": "string"}, "11"), *steps))
        self.succeed(flow(self.from_file({"id": "string"}, "1x2"), *steps))
        self.assertEqual((self.rows(), self.lines("bad.csv")), (["1", "2"], ["x"]))

    def test_an_error_among_the_rows_is_not_their_end(self):
        query = "select if(range = 3000000, error('late'), range) as n from range(4000000)"
        self.expect_failure("late", flow(source(query), to_file()))

    def test_another_program_has_it_open(self):
        ready = {"type": "log", "message": "holding"}
        hold = sql("select count(*) from range(100000000000000) where hash(range) = 0")
        holder = self.start(transaction(sql("create table t (id int)"), ready, hold))
        next(line for line in holder.stdout if "holding" in line)
        self.expect_failure("lock_timeout", sql("select 1"), db={"lock_timeout": 0}, code=2)
        waiter = self.start(sql("create table t (id int)"))
        holder.send_signal(signal.SIGKILL)
        self.finish(waiter)
