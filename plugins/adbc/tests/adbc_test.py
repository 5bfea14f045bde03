"""Other makers' drivers, and what is particular to a DuckDB file."""

import fcntl
import os
import signal
from urllib.parse import urlsplit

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

    def test_a_type_that_weir_lacks_must_be_cast(self):
        for value in "'1'::jsonb", "1::money", "'1.2.3.4'::inet", "'1:00+05'::timetz", "1::oid":
            query = f"select 1 as n, {value} as v"
            self.expect_failure("'v' has a type", flow(source(query), to_file()), code=2)
            self.expect_failure("'v' has a type", sql(query))
        self.assertEqual(self.rows("select -1 as n, 4000000000::oid::int8 as v"), ["-1,4000000000"])

    def test_a_time_is_not_rounded(self):
        self.succeed(sql("create table t (at timestamp(0))"))
        whole = self.from_file({"at": "timestamp"}, ["2026-01-01 23:59:59"])
        self.succeed(flow(whole, destination()))
        fine = self.from_file({"at": "timestamp"}, ["2026-01-01 23:59:59.7"])
        self.expect_failure("more decimals", flow(fine, destination()))
        self.assertEqual(self.rows(), ["2026-01-01 23:59:59"])

    def test_read_only_stops_a_function_that_writes(self):
        self.succeed(sql("create table t (id serial)"))
        advance = sql("select nextval('t_id_seq')")
        self.expect_failure("read_only", advance, db={"read_only": True})
        self.assertEqual(self.rows("select is_called from t_id_seq"), ["false"])

    def test_a_password_may_be_given_apart_and_is_never_shown(self):
        uri = os.environ["WEIR_TEST_POSTGRES"]
        parts = urlsplit(uri)
        bare = uri.replace(f"{parts.username}:{parts.password}@", "")
        keys = {"uri": bare, "username": parts.username, "password": parts.password}
        self.succeed(sql("select 1"), db=keys)
        self.expect_failure("password", sql("select 1"), db=keys | {"password": "a&b"}, code=2)
        for wrong in uri.replace(parts.password, "sword%zzfish"), bare + "?password=sword%zzfish":
            self.assertNotIn(
                "sword%", self.expect_failure("***", sql("select 1"), db={"uri": wrong}, code=2)
            )

    def test_a_table_in_another_schema_is_another_table(self):
        self.addCleanup(self.succeed, sql("drop schema elsewhere cascade"))
        self.succeed(sql("create schema elsewhere; create table elsewhere.t (id int)"))
        self.succeed(self.load("1,a", create=True))
        self.assertEqual(self.rows(), ["1,a"])

    def test_a_timeout_stops_a_statement(self):
        self.expect_failure("timed out", sql("select 1 as n from pg_sleep(3600)", timeout="1s"))

    def test_sqlites_driver_is_refused(self):
        keys = {"driver": DRIVERS % "sqlite", "uri": "a.db"}
        self.expect_failure("type sqlite", sql("select 1"), db=keys, code=2)

    def test_a_missing_driver_is_named_and_no_secret_is(self):
        keys = {"driver": "nowhere", "uri": "postgresql://me:swordfish@localhost/x"}
        output = self.expect_failure("nowhere", sql("select 1"), db=keys, code=2)
        self.assertNotIn("swordfish", output)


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
        given = self.from_file(columns, ["[1.6],sad,2026-03-02 10:00:00.5"])
        self.expect_failure("lists or structures", flow(given, destination()))
        self.succeed(flow(given, destination(columns=["mood", "at_ms"])))
        self.assertEqual(self.rows("select mood, at_ms from t"), ["sad,2026-03-02 10:00:00.5"])
        self.expect_failure("weir lacks", flow(source("from t"), to_file()), code=2)
        too_fine = self.from_file(columns, ["[],ok,2026-03-02 10:00:00.0005"])
        self.expect_failure("more decimals", flow(too_fine, destination(columns=["at_ms"])))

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

    def test_reading_the_file_by_its_path_lets_no_one_in(self):
        self.succeed(sql("create table t (id int)"))
        peek = sql("select size, md5(content) from read_blob('a.duckdb')")
        ready = {"type": "log", "message": "holding"}
        hold = sql("select count(*) from range(100000000000000) where hash(range) = 0")
        holder = self.start(transaction(sql("insert into t values (1)"), peek, ready, hold))
        next(line for line in holder.stdout if "holding" in line)
        self.expect_failure("lock_timeout", sql("select 1"), db={"lock_timeout": 0}, code=2)
        # As another DuckDB program would.
        with open(self.folder / "a.duckdb") as file, self.assertRaises(BlockingIOError):
            fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)

    def test_a_run_cannot_open_the_file_twice(self):
        self.succeed(sql("create table t (id int)"))
        driver = os.environ["WEIR_TEST_ADBC"] + "/duckdb/libduckdb.so"
        others = {
            "file": {"type": "duckdb", "path": "b.duckdb"},
            "driver": {"type": "adbc", "driver": driver, "entry_point": "duckdb_adbc_init"}
            | {"options": {"path": "a.duckdb"}},
        }
        attempts = [
            ("ATTACH", "file", "attach 'a.duckdb' as a; insert into a.t values (9)"),
            ("lock", "file", "from read_duckdb('a.duckdb', table_name = 't')"),
            ("type duckdb", "driver", "insert into t values (9)"),
        ]
        for number, (words, connection, text) in enumerate(attempts):
            self.expect_failure(
                words,
                sql(f"insert into t values ({number})"),
                sql(text, connection=connection, delay_validation=True),
                db={"retain_same_connection": True},
                connections={connection: others[connection] | {"delay_validation": True}},
            )
        self.assertEqual(self.rows(), ["0", "1", "2"])

    def test_a_type_that_weir_lacks_must_be_cast(self):
        for value in "'10:00:00+05'::timetz", "1::uhugeint", "1::bignum", "'101'::bit":
            self.expect_failure("weir lacks", flow(source(f"select {value}"), to_file()), code=2)
        query = "select -5::hugeint as h, true as b, false as c, '7'::json as j"
        self.assertEqual(self.rows(query), ["-5,true,false,7"])

    def test_numbers_beyond_weirs_types_are_loaded_whole(self):
        self.succeed(sql("create table t (u uuid, b bool, h hugeint, x uhugeint, n bignum)"))
        columns = {"u": "uuid", "b": "bool", "h": "int64", "x": "string", "n": "string"}
        line = "123e4567-e89b-12d3-a456-426614174000,true,-5,7,8"
        self.succeed(flow(self.from_file(columns, [line]), destination()))
        self.expect_failure("'8.5'", flow(self.from_file(columns, [line + ".5"]), destination()))
        self.assertEqual(self.rows("select u, b, h, x::text as x, n::text as n from t"), [line])

    def test_read_only_stops_a_sequence(self):
        self.succeed(sql("create sequence s"))
        query = "select nextval('s') as n"
        for task in sql(query), flow(source(query), to_file()):
            self.expect_failure("read_only", task, db={"read_only": True})
        self.assertEqual(self.rows(query), ["1"])

    def test_validation_does_not_run_a_query_that_has_values(self):
        query = "select count(*) as n from range(100000000000000) where hash(range) = ${{ 1 }}"
        self.expect_failure("timed out", flow(source(query), to_file()) | {"timeout": "1s"})

    def test_a_table_in_another_schema_is_another_table(self):
        self.succeed(sql("create schema s; create table s.t (id int)"))
        self.succeed(flow(self.from_file(COLUMNS, ["1,a"]), destination(create=True)))
        self.assertEqual(self.rows(), ["1,a"])

    def test_a_new_file_keeps_an_older_format(self):
        for table in "tu":
            self.succeed(sql(f"create table {table} as select 1 as id"))
        query = "select tags['storage_version'] as v from duckdb_databases() where path is not null"
        self.assertEqual(self.rows(query), ["v1.5.0+"])

    def test_another_program_has_it_open(self):
        ready = {"type": "log", "message": "holding"}
        hold = sql("select count(*) from range(100000000000000) where hash(range) = 0")
        holder = self.start(transaction(sql("create table t (id int)"), ready, hold))
        next(line for line in holder.stdout if "holding" in line)
        self.expect_failure("lock_timeout", sql("select 1"), db={"lock_timeout": 0}, code=2)
        waiter = self.start(sql("create table t (id int)"))
        holder.send_signal(signal.SIGKILL)
        self.finish(waiter)
