"""What is ODBC's own, beyond the conformance suite. The servers' own plugins test more of it."""

import os
import random
import re
import sqlite3
import struct
from contextlib import closing
from urllib.parse import urlsplit

from harness import Case, destination, flow, source, sql, to_file, tolerated, transaction
from relay import Relay, lose_reply, lose_request

POSTGRES, URL = os.environ["WEIR_TEST_ODBC_POSTGRES"], os.environ["WEIR_TEST_POSTGRES"]
PORT, PASSWORD = urlsplit(URL).port, urlsplit(URL).password
RETAINED = {"retain_same_connection": True}


def through(text):
    return {"connection_string": text}


class OnDriver(Case):
    text = POSTGRES

    def environment(self):
        return {"connections": {"db": {"type": "odbc", **through(self.text)}}}

    def load(self, kind, *values, **keys):
        return flow(self.from_file({"v": kind}, values), destination(**keys))


class Connecting(OnDriver):
    def test_the_password_key_outranks_the_string(self):
        wrong = through(POSTGRES.replace(PASSWORD, "not-the-one"))
        output = self.expect_failure("authentication failed", sql("select 1"), db=wrong, code=2)
        self.assertNotIn("not-the-one", output)
        self.assertIn("127.0.0.1", output)
        self.succeed(sql("select 1"), db=wrong | {"password": PASSWORD})

    def test_a_password_never_becomes_a_key(self):
        odd = "a;Database=b}c{ d%41+"
        self.succeed(sql(f"alter role owner password '{odd}'"))
        restore = sql(f"alter role owner password '{PASSWORD}'")
        self.addCleanup(self.succeed, restore, db={"password": odd})
        self.succeed(sql("select 1"), db={"password": odd})

    def test_no_error_shows_a_secret_in_the_string(self):
        start = POSTGRES.split(";PWD")[0]
        for rest in "PWD=a;words", "PWD={words", "PWD={a}words", "Password=words", "Token=words":
            with self.subTest(rest):
                keys = through(f"{start};{rest}")
                output = self.expect_failure("error", sql("select 1"), db=keys, code=2)
                self.assertNotIn("words", output)

    def test_a_missing_driver_is_named(self):
        output = self.expect_failure("odbcinst", sql("select 1"), db=through("Driver=Nil"), code=2)
        self.assertIn("Nil", output)

    def test_a_dsn(self):
        lines = re.sub("[{}]", "", POSTGRES).replace("Server", "Servername").split(";")
        (self.folder / "odbc.ini").write_text("\n".join(["[store]", *lines[:-2], ""]))
        self.addCleanup(os.environ.pop, "ODBCINI")
        os.environ["ODBCINI"] = str(self.folder / "odbc.ini")
        keys = through("DSN=store;UID=owner") | {"password": PASSWORD}
        self.succeed(flow(source("select true as v"), to_file()), db=keys)
        self.assertEqual(self.lines(), ["true"])

    def test_two_databases_that_cannot_prepare_are_refused(self):
        other = {"other": {"type": "sqlite", "path": "other.db"}}
        tasks = transaction(sql("create table t (v int)"), sql("select 1", connection="other"))
        self.expect_failure("error", tasks, connections=other, code=2)


class Postgres(OnDriver):
    def test_values_around_the_size_of_a_piece(self):
        values = [f"{'x' * size}😀{'y' * size}" for size in (*range(250, 260), *range(505, 516))]
        self.succeed(self.load("string", *values, create=True))
        self.assertEqual(self.rows("select v from t order by length(v)"), values)

    def test_a_commit_after_an_error_does_not_pass_for_one(self):
        self.succeed(sql("create table t (v int)"))
        tasks = sql("begin; insert into t values (1)"), tolerated(sql("select 1 / 0"))
        self.expect_failure("aborted", *tasks, sql("commit"), db=RETAINED)

    def test_a_deferred_constraint_is_a_plain_failure(self):
        self.succeed(sql("create table t (v int unique deferrable initially deferred)"))
        self.assertEqual(self.kind_of_failure(self.load("int32", 1, 1)), "data")

    def test_statements_that_write_and_give_rows(self):
        script = """create table t (v int);
            with made as (insert into t values (1), (2) returning v) select count(*) from made;
            select v into u from t"""
        self.succeed(sql(script))
        self.assertEqual((self.count("t"), self.count("u")), (2, 2))

    def test_an_error_after_the_first_rows(self):
        query = "select 1 / (9000 - i) as v from generate_series(1, 9999) as i"
        self.expect_failure("division by zero", flow(source(query), to_file()))
        self.expect_failure("division by zero", sql(query))

    def test_a_lock_is_not_waited_for_for_ever(self):
        self.succeed(sql("create table t (v int primary key)"))
        other = sql("insert into t values (1)", transaction="not_supported")
        tasks = transaction(self.load("int32", 1), other)
        self.expect_failure("lock_timeout", tasks, db={"lock_timeout": 1})

    def test_a_lost_commit_is_settled_by_its_marker(self):
        self.addCleanup(self.drop, "weir_commits")
        self.succeed(sql("create table t (v int)"))
        self.succeed(sql("create table if not exists weir_commits (id text primary key)"))
        for strike, rows in (lose_request, 0), (lose_reply, 1):
            relay = Relay(URL, b"COMMIT", strike)
            self.addCleanup(relay.close)
            keys = through(POSTGRES.replace(str(PORT), str(relay.own_port)))
            self.finish(self.start(self.load_and_move(1), db=keys), 1 - rows)
            self.assertTrue(relay.has_struck.is_set())
            self.assertEqual(self.count(), rows)
            self.assertEqual((self.folder / "done.csv").exists(), rows == 1)

    def test_a_marker_table_that_may_not_be_written(self):
        self.drop("weir_commits")
        self.addCleanup(self.drop, "weir_commits")
        self.succeed(sql("create table t (v int); create table weir_commits (id text primary key)"))
        limited = through(POSTGRES.replace("UID=owner", "UID=limited"))
        self.succeed(sql("revoke insert on weir_commits from limited"))
        self.succeed(self.load("int32", 1), db=limited)
        self.expect_failure("have an administrator", self.load_and_move(2), db=limited)
        self.assertEqual(self.rows(), ["1"])

    def test_a_large_result_takes_little_memory(self):
        query = "select i, repeat('x', 1000) as v from generate_series(1, 300000) as i"
        self.assertLess(self.peak_mib(flow(source(query), to_file(columns=["i"]))), 150)
        self.assertEqual(len(self.lines()), 300_000)


class Sqlite(OnDriver):
    text = "Driver=SQLite3;Database=café.db"

    def test_validation_makes_no_file(self):
        (self.folder / "café.db").unlink()
        self.succeed(self.load("int32", 1, create=True), command="validate")
        self.assertEqual(list(self.folder.glob("*.db")), [])

    def directly(self, statement, rows=None):
        """Without the driver."""
        with closing(sqlite3.connect(self.folder / "café.db")) as database, database:
            given = database.executemany(statement, rows) if rows else database.execute(statement)
            return given.fetchall()

    def test_reals_keep_every_digit(self):
        numbers = struct.unpack("20000d", random.Random(1).randbytes(8 * 20_000))
        numbers = [n for n in numbers if n == n] + [0.1 + 0.2, 5e-324, 1.0]
        self.directly("create table t (v real)")
        self.directly("insert into t values (?)", [(n,) for n in numbers])
        for query in "select v from t", "select v * 1 as v from t":
            self.assertEqual([float(line) for line in self.rows(query)], numbers)
        self.succeed(flow(source("select * from t"), destination("u", create=True)))
        self.assertEqual([n for n, in self.directly("select v from u")], numbers)

    def test_a_real_reaches_a_variable_whole(self):
        keep = sql("select 0.1 + 0.2 as v", into={"v": "v"})
        store = sql("create table t as select ${{ v }} as v")
        self.succeed(keep, store, variables={"v": {"type": "float64"}})
        self.assertEqual(self.directly("select v from t"), [(0.1 + 0.2,)])

    def test_a_real_is_read_as_a_decimal_to_15_digits(self):
        self.assertEqual(self.rows("select 0.1 + 0.2 as v", v="decimal(5,2)"), ["0.30"])

    def test_what_cannot_cross_whole_is_an_error(self):
        self.succeed(sql("create table t (v numeric); insert into t values (9007199254740993)"))
        self.expect_failure("would round", flow(source("select v from t"), to_file()))
        self.expect_failure("sqlite connector", sql("select 'a' || char(0) || 'b'"))
        returning = "with n as (select 1) insert into t values (0.5) returning v"
        self.expect_failure("sqlite connector", sql(returning))

    def test_blobs_and_text_are_not_taken_for_each_other(self):
        self.directly("create table t (b blob, s text)")
        self.directly("insert into t values (?, ?)", [("X'41'", b"A")])
        self.assertEqual(self.rows(), [b"X'41'".hex() + ",A"])

    def test_a_sources_values_are_those_that_binding_gives(self):
        values = [("float64", text) for text in ("5e-324", "-1.7976931348623157e308", "0.1", "0")]
        values += [("int64", -(2**63)), ("bool", True), ("decimal(5,2)", "-1.25"), ("bytes", "ff")]
        values += [("string", text) for text in ("1", "", "é'); {d '?'} --")]
        for kind, value in values:
            with self.subTest(value):
                store = sql("drop table if exists t; create table t as select ${{ v }} as v")
                query = "select count(*) as n from t where v is ${{ v }} and 1 is not ${{ text }}"
                variables = {"v": {"type": kind, "value": value}, "text": "1"}
                self.succeed(store, variables=variables)
                self.succeed(flow(source(query), to_file()), variables=variables)
                self.assertEqual(self.lines(), ["1"])

    def test_a_source_keeps_its_order_and_computes_each_value_once(self):
        self.succeed(self.load("int32", *range(500), create=True))
        query = "select v, iif(random() > 0, 1, 'x') as w from t order by ${{ 1 }}, v desc"
        rows = [line.split(",") for line in self.rows(query, w="string")]
        self.assertEqual([int(v) for v, _ in rows], list(range(500))[::-1])
        self.assertEqual({w for _, w in rows}, {"1", "x"})

    def test_a_write_that_starts_as_a_query_runs(self):
        script = "create table t (v int); with n as (select 7) insert into t select * from n"
        self.succeed(sql(script), db=through(self.text + ";StepAPI=1"))
        self.assertEqual(self.rows(), ["7"])

    def test_a_large_result_takes_little_memory(self):
        query = """with recursive n (i) as (select 1 union all select i + 1 from n where i < %s)
            select i, printf('%%1000d', i) as v from n"""
        for last in "300000", "${{ 300000 }}":
            read = flow(source(query % last), to_file(columns=["i"]))
            self.assertLess(self.peak_mib(transaction(read)), 150)
            self.assertEqual(len(self.lines()), 300_000)

    def test_an_error_after_the_first_rows(self):
        self.succeed(self.load("int64", *range(5000), -(2**63), create=True))
        self.expect_failure("overflow", flow(source("select abs(v) as v from t"), to_file()))
        self.expect_failure("overflow", sql("select abs(v) from t"))

    def test_a_cancel_ends_rows_that_never_do(self):
        query = "with recursive n (i) as (select 1 union all select i from n) select i from n"
        self.expect_failure("timed out", sql(query, timeout="1s"))
        self.expect_failure("timed out", flow(source(query), to_file(), timeout="1s"))

    def test_a_misspelt_name_is_not_text(self):
        self.expect_failure("no such column", sql('select ${{ IDENTIFIER("nothing") }}'))

    def test_a_bound_decimal_compares_as_a_number(self):
        query = source("select 2 + 0 > ${{ d }} as v")
        variables = {"d": {"type": "decimal(3,1)", "value": 1.5}}
        self.succeed(flow(query, to_file()), variables=variables)
        self.assertEqual(self.lines(), ["1"])

    def test_nothing_commits_after_the_table_has_rolled_back(self):
        self.succeed(sql("create table t (v int unique on conflict rollback)"))
        write = destination(name="write", on_error="redirect")
        given = self.from_file({"v": "int32"}, [1, 1, 2, 3])
        self.expect_failure("UNIQUE", flow(given, write, to_file(input="write.error")))
        self.assertEqual(self.count(), 0)
