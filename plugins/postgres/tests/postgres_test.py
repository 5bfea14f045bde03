"""What is PostgreSQL's own, beyond the conformance suite."""

import csv
import os
import signal
import socket
import subprocess
import tempfile
from urllib.parse import urlsplit

from harness import ROOT, Case, destination, flow, named, source, sql, to_file
from harness import move_input, tolerated, transaction
from relay import Relay, hang, lose_reply, lose_request

TWO_PHASE, STOCK, LIMITED, ADMIN = (
    os.environ[f"WEIR_TEST_POSTGRES{suffix}"] for suffix in ("", "_STOCK", "_LIMITED", "_ADMIN")
)
PASSWORD = urlsplit(STOCK).password
RETAINED = {"retain_same_connection": True}
COMMIT = b"commit\0"
SLOW_COMMITS = """create or replace function dawdle() returns trigger language plpgsql
        as 'begin perform pg_sleep(1); return null; end';
    create constraint trigger slow after insert on t initially deferred
        for each row execute function dawdle()"""


def postgres(url):
    return {"type": "postgres", "url": url}


class OnServer(Case):
    url = STOCK

    def environment(self):
        return {"connections": {"db": postgres(self.url)}}

    def relay(self, trigger, strike):
        relay = Relay(self.connection["url"] + "?sslmode=disable", trigger, strike)
        self.addCleanup(relay.close)
        return relay

    def load(self, kind, *values, **keys):
        return flow(self.from_file({"v": kind}, values), destination(**keys))


class Connecting(OnServer):
    def test_the_password_key_outranks_the_url(self):
        wrong = {"url": STOCK.replace(PASSWORD, "not-the-one")}
        output = self.expect_failure("authentication failed", sql("select 1"), db=wrong, code=2)
        self.assertNotIn("not-the-one", output)
        self.assertIn("127.0.0.1", output)
        self.succeed(sql("select 1"), db=wrong | {"password": PASSWORD})

    def test_no_error_shows_a_password_in_the_url(self):
        place = STOCK.split("@")[1]
        for url in (
            f"postgresql://owner:hidden@words@{place}",
            f"postgresql://owner:12/words@{place}",
            f"postgresql://owner:words%zz@{place}",
            f"postgresql://owner:words@{place}?nonsense=1",
            f"postgresql://owner@{place}?password=words",
            f"mysql://owner:words@{place}",
        ):
            with self.subTest(url):
                output = self.expect_failure("error", sql("select 1"), db={"url": url}, code=2)
                self.assertNotIn("words", output)

    def test_a_server_that_never_answers(self):
        with socket.create_server(("127.0.0.1", 0)) as silent:
            url = {"url": f"postgresql://owner@127.0.0.1:{silent.getsockname()[1]}/weir"}
            patient = url | {"connect_timeout": 3600, "delay_validation": True}
            process = self.start(sql("select 1"), db=patient)
            with silent.accept()[0]:
                process.send_signal(signal.SIGINT)
                self.finish(process, 3)
            self.expect_failure("timed out", sql("select 1", timeout="1s"), db=patient)
            self.expect_failure("timeout", sql("select 1"), db=url | {"connect_timeout": 2}, code=2)

    def test_a_server_that_hangs_in_a_statement_or_a_load(self):
        self.succeed(sql("create table t (v text)"))
        big = self.load("string", *["x" * 1000] * 30_000) | {"timeout": "1s"}
        for trigger, task in (b"select 77", sql("select 77", timeout="1s")), (b"PGCOPY", big):
            relay = self.relay(trigger, hang)
            self.expect_failure("timed out", transaction(task), db={"url": relay.url})
            self.assertTrue(relay.has_struck.is_set())

    def test_waiting_for_a_lock_ends(self):
        self.succeed(sql("create table t (v int)"))
        lock, write = sql("lock t"), self.load("int32", 1) | {"transaction": "not_supported"}
        self.expect_failure("lock_timeout", transaction(lock, write), db={"lock_timeout": 1})
        limited = transaction(lock, write | {"timeout": "1s"})
        self.expect_failure("timed out", limited, db={"lock_timeout": 3600})

    def test_the_lock_timeout_is_finite_even_after_a_reset(self):
        read = flow(source("select current_setting('lock_timeout') as v"), to_file())
        self.succeed(sql("reset all"), read, db=RETAINED)
        self.assertEqual(self.lines(), ["30s"])

    def test_notices_are_logged(self):
        output = self.succeed(sql("do $$ begin raise notice 'a;b'; raise warning 'c'; end $$"))
        self.assertRegex(output, r"info .*PostgreSQL: a;b\n.*warning .*PostgreSQL: c")

    def test_a_database_in_another_encoding(self):
        admin = {"url": ADMIN}
        create = "create database latin encoding 'LATIN1' locale 'C' template template0"
        self.succeed(sql(create), db=admin)
        self.addCleanup(self.succeed, sql("drop database latin (force)"), db=admin)
        self.connection = postgres(ADMIN.removesuffix("weir") + "latin")
        self.succeed(self.load("string", "é", create=True))
        self.assertEqual(self.rows("select v, octet_length(v) from t"), ["é,1"])
        self.assertEqual(self.kind_of_failure(self.load("string", "€")), "data")


class ByAnyDriver:
    def setUp(self):
        super().setUp()
        types = """drop domain if exists code, price cascade; drop type if exists pair cascade;
            create domain code as varchar(2); create domain price as numeric(5,1);
            create type pair as (label text, cost price, names name[])"""
        self.succeed(sql(types))

    def test_nothing_is_rounded_or_cut(self):
        for kind, given, text in (
            ("timestamp(3)", "timestamp", "2026-03-02T00:00:00.0001"),
            ("timestamp", "timestamp(7)", "2026-03-02T00:00:00.0000001"),
            ("time", "time", "00:00:00.0000001"),
            ("numeric(5,1)", "decimal(5,2)", "1.25"),
            ("numeric(50,1)", "decimal(5,2)", "1.25"),
            ("numeric(5,-1)", "int32", "15"),
            ("float8", "int64", "9007199254740993"),
            ("real", "float64", "0.123456789"),
            ("varchar(2)", "string", "ab "),
            ("code", "string", "abc"),
            ('"char"', "string", "ab"),
            ("bit(2)", "string", "101"),
            ("text", "string", "a\0b"),
        ):
            with self.subTest(kind):
                self.succeed(sql(f"drop table if exists t; create table t (v {kind})"))
                self.assertEqual(self.kind_of_failure(self.load(given, text)), "data")

    def test_money_keeps_its_value(self):
        self.succeed(sql("create table t (v money)"))
        self.succeed(self.load("string", "1.25", '"$1,000.00"', "-3"))
        self.assertEqual(self.rows("select v::numeric(9,2) from t"), ["1.25", "1000.00", "-3.00"])

    def test_only_text_that_would_change_is_refused(self):
        long = "a" * 64
        for kind, good, *bad in (
            ("money", "$1.25", "1.255", "$1.255", "($1,000.001)"),
            ("name", "a" * 63, long, "é" * 32),
            ('"char"', "a", "é"),
            ("varchar(255)", "a ", "a" * 255 + " "),
            ("numeric(60,1)", "1.5", "1.25", "125e-2"),
            ("numeric(5,-2)", "1200", "1250"),
            ("numeric(2,5)", "0.00012", "0.000123"),
            ("interval", "00:00:01.000001", "1.0000001 seconds", "1.5 us", "1.0005 ms", "PT1e-7S"),
            ("interval", "1 year 6 mons", "1.1 years", "P0.1Y", "0.001 decades"),
            ("interval(1)", "00:00:01.5", "1.25 seconds"),
            ("interval day", "2 days", "2 days 1 hour"),
            ("timetz", "10:00:00.000001+02", "10:00:00.0000001+02"),
            ("timetz(0)", "10:00:00+02", "10:00:00.5+02"),
            ("money[]", "{$1.25,NULL}", "{1,1.255}", "{$1.255}"),
            ("name[]", '{{a},{"b \\"c"}}', "{{a},{%s}}" % long),
            ("price[]", "{1.5}", "{1.25}"),
            ("numeric(5,1)[]", "{1.5}", "{1.25}"),
            ("date[]", "{2026-03-02}", "{2026-03-02 10:00}"),
            ("time[]", "{10:00:00}", "{10:00:00.0000001}", "{10:00+02}"),
            ("timestamp[]", '{"2026-03-02 10:00:00"}', "{2026-03-02 10:00+02}"),
            ("daterange", "[2026-03-02,)", "(,2026-03-02 10:00]"),
            ("tsrange", "empty", '["2026-03-02 10:00:00.0000001",)'),
            ("datemultirange", "{[2026-03-02,)}", "{(,2026-01-01),[2026-03-02 10:00,)}"),
            ("pair", '("a,""1.25"")",1.5,"{a,b}")', '("a,b",1.25,)', '(,,"{a,%s}")' % long),
            ("pair[]", '{"(,,)"}', '{"(a,1.25,)"}'),
        ):
            with self.subTest(kind):
                self.succeed(sql(f"drop table if exists t; create table t (id int, v {kind})"))
                quoted = ['"' + text.replace('"', '""') + '"' for text in (good, *bad)]
                lines = [f"{i},{text}" for i, text in enumerate(quoted)]
                given = self.from_file({"id": "int32", "v": "string"}, [*lines, "9,"])
                write = destination(name="write", on_error="redirect", on_truncation="redirect")
                rejects = to_file("bad.csv", input="write.error", columns=["error_message"])
                self.succeed(flow(given, write, rejects))
                self.assertEqual(self.rows("select id from t order by id"), ["0", "9"])
                for message in self.lines("bad.csv"):
                    self.assertRegex(message, "round|holds 255")
                stored = self.rows("select v::text as v from t where id = 0")
                self.assertEqual(list(csv.reader(stored)), [[good]])

    def test_truncate_and_a_load_never_wait_on_their_own_lock(self):
        self.succeed(sql("create table t (v int); insert into t values (1)"))
        load = self.load("int32", 2) | {"delay_validation": True}
        read = flow(source("select * from t"), to_file(), delay_validation=True)
        self.succeed(transaction(sql("truncate t"), load, read), db={"lock_timeout": 1})
        self.assertEqual((self.lines(), self.rows()), (["2"], ["2"]))

    def test_fractions_that_an_interval_holds_are_kept(self):
        self.succeed(sql("create table t (v interval)"))
        self.succeed(self.load("string", "1.5 years", "1.5 milliseconds", "0.1 days"))
        self.assertEqual(self.rows(), ["00:00:00.0015", "02:24:00", "1 year 6 mons"])


class Native(ByAnyDriver, OnServer):
    url = TWO_PHASE


class ThroughOdbc(ByAnyDriver, OnServer):
    def environment(self):
        text = os.environ["WEIR_TEST_ODBC_POSTGRES"]
        return {"connections": {"db": {"type": "odbc", "connection_string": text}}}


class Types(OnServer):
    url = TWO_PHASE

    def test_those_that_weir_lacks_go_as_text(self):
        self.succeed(sql("drop type if exists mood; create type mood as enum ('calm')"))
        for kind, text in {
            "jsonb": '"{""a"": 1}"',
            "inet": "10.0.0.1",
            "integer[]": '"{1,NULL}"',
            "varchar(2)[]": "{ab}",
            "interval": "1 day 02:00:00",
            "bit(3)": "101",
            "mood": "calm",
            "numeric": "1" * 50 + ".50",
            "tstzrange": '"[""2026-03-02 00:00:00+00"",)"',
        }.items():
            with self.subTest(kind):
                self.succeed(sql(f"drop table if exists t; create table t (n serial, v {kind})"))
                self.succeed(self.load("string", text))
                self.assertEqual(self.rows("select v from t"), [text])
        self.assertEqual(self.kind_of_failure(self.load("string", "nonsense")), "data")

    def test_values_that_weirs_types_lack(self):
        for value in (
            "'infinity'::date",
            "'10000-01-01'::timestamp",
            "'-infinity'::timestamptz",
            "'24:00'::time",
            "'NaN'::numeric(5,2)",
        ):
            with self.subTest(value):
                query = f"select {value} as v"
                self.assertEqual(self.kind_of_failure(flow(source(query), to_file())), "data")
                self.assertIn(value.split("'")[1], self.rows(query, v="string")[0])

    def test_a_nan_does_not_become_null_in_sqlite(self):
        native = {"type": "sqlite", "path": "other.db"}
        for other in native, {"type": "odbc", "connection_string": "Driver=SQLite3;Database=o.db"}:
            for kind in "float4", "float8":
                write = destination(connection="other", create=True)
                copy = flow(source(f"select 'NaN'::{kind} as v"), write)
                output = self.expect_failure("error", copy, connections={"other": other})
                self.assertRegex(output, "NaN as NULL|not a finite number")

    def test_results_keep_their_types(self):
        query = """select sum(1.25) as a, date '2026-03-02' as b, '\\x00ff'::bytea as c,
            timestamptz '2026-03-02 05:45+05:45' as d, 0.1::float8 + 0.2::float8 as e"""
        kinds = dict(zip("abcde", ["decimal(5,2)", "date", "bytes", "timestamptz", "float64"]))
        values = ", ".join("${{ %s }} as %s" % (name, name) for name in kinds)
        copy = sql(f"create table t as select {values}")
        variables = {name: {"type": kind} for name, kind in kinds.items()}
        self.succeed(sql(query, into={name: name for name in kinds}), copy, variables=variables)
        expected = "1.25,2026-03-02,00ff,2026-03-02 00:00:00+00:00,0.30000000000000004"
        self.assertEqual(self.rows(), [expected])

    def test_values_are_bound_as_their_place_needs(self):
        self.succeed(sql("create table t (flag boolean, n int, v text)"))
        self.succeed(
            transaction(
                sql("insert into t values (${{ 1 }}, ${{ TRUE }}, substr('abc', ${{ big }}))"),
                sql("update t set v = concat(v, ${{ text }}) || to_json(${{ text }})"),
            ),
            variables={"big": {"type": "int64", "value": 2}, "text": "x"},
        )
        self.assertEqual(self.rows(), ['true,1,"bcx""x"""'])


class Statements(OnServer):
    def test_bodies_stay_whole(self):
        script = """create function pg_temp.f(int) returns int begin atomic select $1 + 1; end;
            create table t (v text);
            do $body$ begin insert into t values (E'\\';' || pg_temp.f(1)); end $body$"""
        self.succeed(sql(script))
        self.assertEqual(self.rows(), ["';2"])

    def test_a_value_where_none_can_go(self):
        self.expect_failure("sql_expression", sql("create table t (v int default ${{ 1 }})"))

    def test_copy_from_the_client_is_refused(self):
        self.expect_failure("data flow", sql("create table t (v int); copy t from stdin"))

    def test_a_query_that_writes_is_no_source(self):
        self.succeed(sql("create table t as select 1 as v"))
        for query in "with d as (delete from t returning v) table d", "select * into u from t":
            self.expect_failure("one query", flow(source(query), to_file()), code=2)

    def test_an_error_late_in_a_query_is_not_its_end(self):
        self.succeed(sql("create table t (v int)"))
        read = source("select 1 / (50000 - n) as v from generate_series(1, 60000) n")
        for write in to_file(), destination():
            self.expect_failure("division by zero", transaction(flow(read, write)))
        self.assertEqual(self.count(), 0)

    def test_a_view_and_an_identity_column_take_rows(self):
        self.addCleanup(self.succeed, sql("drop view shown"))
        table = "create table t (v int generated always as identity primary key)"
        self.succeed(sql(table), sql("create view shown as table t"))
        self.succeed(
            self.load("int32", 1),
            self.load("int32", 2, table="public.shown"),
            self.load("int32", 2, 3, mode="upsert"),
        )
        self.assertEqual(self.rows(), ["1", "2", "3"])

    def test_parallel_passes_create_one_table_and_all_commit(self):
        tasks = named([transaction(self.load("int32", 1, create=True))], "p")
        loop = {"type": "foreach", "items": list(range(40)), "as": "i", "parallel": 8}
        self.succeed(loop | {"tasks": tasks})
        self.assertEqual(self.count(), 40)

    def test_isolation_is_the_servers_unless_set(self):
        read = flow(source("select current_setting('transaction_isolation') as v"), to_file())
        for keys, level in ({}, "read committed"), ({"isolation": "serializable"}, "serializable"):
            self.succeed(transaction(read, **keys))
            self.assertEqual(self.lines(), [level])

    def test_a_commit_after_an_error_fails(self):
        tasks = sql("begin"), tolerated(sql("select 1 / 0")), sql("commit")
        self.expect_failure("rolled the transaction back", *tasks, db=RETAINED)

    def test_a_rollback_acknowledges_a_lost_transaction(self):
        lose = tolerated(sql("select pg_terminate_backend(pg_backend_pid())"))
        self.succeed(sql("begin"), lose, sql("rollback"), db=RETAINED)

    def test_a_refused_row_is_named_however_many_copies_came_before(self):
        self.succeed(sql("create table t (v int check (v <> 4321)); create table u (v int)"))
        given = self.from_file({"v": "int32"}, range(1, 9000), name="read")
        both = flow(given, destination(input="read"), destination("u", input="read"))
        self.expect_failure("row 4321 for 't'", both)

    def test_a_commit_of_nothing_fails(self):
        self.expect_failure("retain_same_connection", sql("commit"))


class Slices(OnServer):
    ROWS = 60_000
    TABLE = {"type": "db_source", "connection": "db", "table": "t"}

    def setUp(self):
        super().setUp()
        numbers = (
            f"select n, repeat('x', 300), date '2026-01-01' from generate_series(1, {self.ROWS}) n"
        )
        self.succeed(sql(f"create table t (n integer, v text, day date); insert into t {numbers}"))

    def start_weir(self, *arguments):
        return super().start_weir(*arguments, "--verbose")

    def numbers(self):
        return [
            int(line.split(",")[0]) for line in (self.folder / "out.csv").read_text().split()[1:]
        ]

    def test_every_row_comes_once_and_in_order_past_empty_slices(self):
        self.succeed(sql("delete from t where n between 10001 and 30000"))
        for count in 2, 3:
            output = self.succeed(flow(self.TABLE, to_file()), db={"read_connections": count})
            self.assertIn(f"is read on {count} connections", output)
            self.assertEqual(self.numbers(), [*range(1, 10_001), *range(30_001, self.ROWS + 1)])

    def test_a_flow_does_not_read_what_it_writes(self):
        self.assertIn("on 2 connections", self.succeed(flow(self.TABLE, destination())))
        self.assertEqual(self.count(), 2 * self.ROWS)

    def test_a_flow_may_replace_what_it_reads(self):
        odd = {"type": "filter", "where": "n % 2 == 1"}
        self.succeed(flow(self.TABLE, odd, destination(mode="replace")), db={"lock_timeout": 2})
        self.assertEqual(self.count(), self.ROWS // 2)

    def read_meanwhile(self, change, table="t"):
        """Starts a flow in which another session commits that as the first row passes."""
        once = {"type": "filter", "where": "n == 1"}
        command = {"type": "db_command", "connection": "other", "transaction": "not_supported"}
        other = postgres(ADMIN.rsplit("/", 1)[0] + urlsplit(STOCK).path)
        steps = [
            self.TABLE | {"name": "all", "table": table},
            once,
            command | {"sql": f"do $$ begin {change}; end $$"},
            to_file(input="all"),
        ]
        return self.start(flow(*steps), connections={"other": other})

    def test_what_another_session_commits_meanwhile_is_not_seen(self):
        process = self.read_meanwhile("delete from t where n > 30000", "public.t")
        self.assertIn("on 2 connections", self.finish(process))
        self.assertEqual(self.numbers(), [*range(1, self.ROWS + 1)])

    def test_a_limit_on_idle_time_or_on_connections_is_respected(self):
        role = urlsplit(STOCK).username
        for setting, usual in [
            ("set idle_session_timeout = '1h'", "reset idle_session_timeout"),
            ("connection limit 5", "connection limit -1"),
        ]:
            self.succeed(sql(f"alter role {role} {setting}"), db={"url": ADMIN})
            try:
                output = self.succeed(flow(self.TABLE, to_file()))
            finally:
                self.succeed(sql(f"alter role {role} {usual}"), db={"url": ADMIN})
            self.assertNotIn("on 2 connections", output)
            self.assertEqual(len(self.numbers()), self.ROWS)

    def test_a_table_that_takes_its_name_is_not_mixed_in(self):
        self.addCleanup(self.succeed, sql("drop schema if exists live, next, old cascade"))
        copies = "create table live.t as table t; create table next.t as table t"
        self.succeed(sql(f"create schema live; create schema next; {copies}"))
        swap = "alter schema live rename to old; alter schema next rename to live"
        read = self.TABLE | {"table": "live.t"}

        def swap_first(client, server, message):
            self.succeed(sql(swap))
            server.sendall(message)
            relay.carry(client, server)

        relay = self.relay(b"ctid >= '(1280,0)'", swap_first)
        self.expect_failure("another table", flow(read, to_file()), db={"url": relay.url})

    def test_a_transaction_reads_its_own_rows(self):
        self.succeed(transaction(sql("insert into t (n) values (0)"), flow(self.TABLE, to_file())))
        self.assertEqual(sorted(self.numbers()), [*range(self.ROWS + 1)])

    def test_a_session_that_differs_reads_alone(self):
        for change in [
            "begin; set intervalstyle = iso_8601",
            "begin; lock table t in access exclusive mode",
            "begin isolation level repeatable read",
        ]:
            tasks = sql(change), flow(self.TABLE, to_file()), sql("commit")
            output = self.succeed(*tasks, db=RETAINED)
            self.assertNotIn("on 2 connections", output)
            self.assertEqual(len(self.numbers()), self.ROWS)

    def test_a_bad_value_has_its_rows_number(self):
        self.succeed(sql("insert into t (day) values ('infinity')"))
        self.expect_failure(f"row {self.ROWS + 1} of the query", flow(self.TABLE, to_file()))

    def test_a_helper_that_is_cut_off_fails_the_flow(self):
        relay = self.relay(b"ctid >= '(1280,0)'", lose_request)
        self.expect_failure("was lost", flow(self.TABLE, to_file()), db={"url": relay.url})
        self.assertFalse((self.folder / "out.csv").exists())


class Commits(OnServer):
    def setUp(self):
        super().setUp()
        self.drop("weir_commits")
        self.succeed(sql("create table t (v int)"))

    def load_and_move(self):
        load = self.load("int32", 1, create=True)
        return transaction(load, move_input(load, "done/"))

    def moved(self):
        return len(list(self.folder.glob("done/*.csv")))

    def make_marker_table(self):
        self.succeed(sql("create table weir_commits (id text primary key)"))
        self.addCleanup(self.drop, "weir_commits")

    def test_no_privilege_is_needed_and_no_table_made(self):
        self.expect_failure("permission denied", sql("create table u ()"), db={"url": LIMITED})
        self.succeed(self.load_and_move(), db={"url": LIMITED})
        self.succeed(self.load_and_move())
        self.assertEqual((self.count(), self.moved()), (2, 2))
        self.assertEqual(self.rows("select to_regclass('weir_commits') is null as v"), ["true"])

    def check_lost_commits(self):
        # The commit is still on its way when weir asks about it.
        self.succeed(sql(SLOW_COMMITS))
        for strike, code in (lose_reply, 0), (lose_request, 1):
            relay = self.relay(COMMIT, strike)
            self.finish(self.start(self.load_and_move(), db={"url": relay.url}), code)
            self.assertTrue(relay.has_struck.is_set())
            self.assertEqual((self.count(), self.moved()), (1, 1))

    def test_a_lost_commit_is_settled_by_its_transaction_id(self):
        self.check_lost_commits()

    def test_a_lost_commit_is_settled_by_the_marker_table(self):
        self.make_marker_table()
        self.check_lost_commits()

    def test_markers_are_written_whatever_the_search_path_and_then_deleted(self):
        self.make_marker_table()
        read = flow(source("select count(*) from weir_commits"), to_file("markers.csv"))
        self.succeed(transaction(self.load_and_move(), sql("set search_path = ''")), read)
        self.assertEqual(self.lines("markers.csv"), ["1"])
        self.assertEqual(self.count("weir_commits"), 0)

    def test_a_statement_whose_reply_is_lost_is_not_tried_again(self):
        relay = self.relay(b"E\0\0\0\x09", lose_reply)
        insert = sql("insert into t values (1)", retry={"attempts": 3, "delay": "0s"})
        self.expect_failure("may have committed", insert, db={"url": relay.url})
        self.assertLessEqual(self.count(), 1)

    def test_a_transaction_id_is_not_given_out_again_after_a_crash(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())

        def server(command):
            script = ROOT / "tests/servers/postgres.sh"
            return subprocess.check_output([script, command, folder], text=True)

        def crash(client, *_):
            server("crash")
            server("restart")
            self.succeed(sql("select pg_current_xact_id();" * 20))
            client.close()

        self.addCleanup(server, "stop")
        addresses = dict(line.split("=", 1) for line in server("start").splitlines())
        self.connection = postgres(addresses["WEIR_TEST_POSTGRES_STOCK"])
        self.succeed(sql("create table t (v int)"))
        relay = self.relay(COMMIT, crash)
        self.expect_failure("did not commit", self.load_and_move(), db={"url": relay.url})
        self.assertEqual((self.count(), self.moved()), (0, 0))


class Preparing(OnServer):
    url = TWO_PHASE
    local = {"other": {"type": "sqlite", "path": "other.db"}}
    write_other = sql("create table t (v int)", connection="other")

    def test_it_is_prepared_beside_a_database_that_cannot_be(self):
        self.succeed(sql("create table t (v int primary key)"))
        both = transaction(self.load("int32", 1, mode="upsert"), self.write_other)
        self.succeed(both, connections=self.local)
        self.assertEqual((self.count(), self.count("pg_prepared_xacts")), (1, 0))

    def test_a_prepare_whose_reply_is_lost_is_waited_for_and_rolled_back(self):
        self.succeed(sql("create table t (v int)"), sql(SLOW_COMMITS))
        relay = self.relay(b"prepare transaction", lose_reply)
        both = transaction(self.load("int32", 1), self.write_other)
        self.expect_failure("was lost", both, db={"url": relay.url}, connections=self.local)
        # The lock would be held by one that is still being prepared.
        self.succeed(transaction(sql("lock t nowait")))
        self.assertEqual((self.count(), self.count("pg_prepared_xacts")), (0, 0))

    def test_what_keeps_it_from_being_prepared_is_named(self):
        for statement, url, reason in (
            ("select 1", STOCK, "max_prepared_transactions"),
            ("create temp table x (v int)", TWO_PHASE, "used a temporary table"),
            ("create temp table x (v int); drop table x", TWO_PHASE, "used a temporary table"),
            ("notify x", TWO_PHASE, "used NOTIFY"),
        ):
            with self.subTest(statement):
                both = transaction(self.write_other, sql(statement))
                process = self.start(both, db={"url": url}, connections=self.local)
                self.assertIn(reason, process.communicate()[0])
                self.assertNotEqual(process.returncode, 0)

    def test_it_commits_last_with_temporary_tables_and_notifications(self):
        second = {"other": postgres(TWO_PHASE + "?options=-cwork_mem%3D8MB")}
        awkward = sql("create temp table x (v int); notify x; create table u (v int)")
        self.succeed(transaction(awkward, self.write_other), connections=second)
        self.assertEqual((self.count("t"), self.count("u")), (0, 0))
