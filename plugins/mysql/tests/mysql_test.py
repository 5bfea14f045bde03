"""What is MariaDB's own, beyond the conformance suite. Much of it holds through ODBC too."""

import os
import socket
import subprocess
import threading
from urllib.parse import urlsplit

from harness import Case, destination, flow, source, sql, to_file
from harness import move_input, tolerated, transaction
from relay import Relay, hang, lose_reply, lose_request

URL, ADMIN = os.environ["WEIR_TEST_MARIADB"], os.environ["WEIR_TEST_MARIADB_ADMIN"]
ODBC = os.environ["WEIR_TEST_ODBC_MARIADB"]
PORT, PASSWORD = urlsplit(URL).port, urlsplit(URL).password
RETAINED = {"retain_same_connection": True}


def client(*arguments):
    """The server's own client, as its administrator."""
    place = ["--protocol=tcp", "--host=127.0.0.1", f"--port={PORT}", "--database=weir"]
    login = ["--user=admin", f"--password={PASSWORD}"]
    return ["mariadb", "--no-defaults", *place, *login, "-N", "--unbuffered", *arguments]


def administer(statements):
    return subprocess.check_output(client("--execute", statements), text=True).strip()


def await_lock_wait(process):
    waiting = "select count(*) from information_schema.innodb_lock_waits"
    while administer(waiting) == "0" and process.poll() is None:
        threading.Event().wait(0.15)  # the view is refreshed only after a pause


class OnServer(Case):
    driver = {"type": "mysql", "url": URL}

    def environment(self):
        return {"connections": {"db": self.driver}}

    def load(self, kind, *values, **keys):
        return flow(self.from_file({"v": kind}, values), destination(**keys))

    def relay(self, trigger, strike):
        """Return the connection's keys that lead through it."""
        relay = Relay(URL, trigger, strike)
        self.addCleanup(relay.close)
        self.addCleanup(lambda: self.assertTrue(relay.has_struck.is_set()))
        through = ODBC.replace(f"Port={PORT}", f"Port={relay.own_port}")
        return {"url": relay.url} if "url" in self.driver else {"connection_string": through}

    def set_global(self, name, value):
        before = administer(f"select @@global.{name}")
        spelt = before if before.isdigit() else f"'{before}'"
        self.addCleanup(administer, f"set global {name} = {spelt}")
        administer(f"set global {name} = {value}")

    def hold(self, statements):
        """Run them in a session that stays open."""
        session = subprocess.Popen(
            client(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.enterContext(session)
        print(f"{statements}; select 'held';", file=session.stdin, flush=True)
        self.assertEqual(session.stdout.readline(), "held\n")
        return session


class ByAnyDriver:
    def test_ddl_cannot_commit_the_rows_before_it(self):
        self.succeed(sql("create table t (v int); create table u (v int)"))
        for ddl in "truncate table u", "alter table u add w int", "drop table u":
            tasks = transaction(self.load("int32", 1), sql(ddl))
            self.expect_failure("would commit the transaction", tasks)
            self.assertEqual(self.count(), 0)

    def test_nor_can_a_procedure(self):
        self.succeed(sql("create table t (v int); create table u (v int)"))
        self.addCleanup(administer, "drop procedure p")
        for body in "truncate table u", "begin commit; start transaction; end":
            self.succeed(sql(f"create or replace procedure p() {body}"))
            self.expect_failure("XAER_RMFAIL", transaction(self.load("int32", 1), sql("call p()")))
            self.assertEqual(self.count(), 0)

    def test_compound_statements(self):
        script = """create table t (v int);
            begin not atomic insert into t values (1); select 1; insert into t values (2); end;
            if true then insert into t values (3); select 1; insert into t values ('x'); end if"""
        self.expect_failure("Incorrect integer", sql(script))
        self.assertEqual(self.rows(), ["1", "2", "3"])

    def test_create_commits_nothing_else(self):
        self.succeed(sql("create table u (v int)"))
        make = self.load("int32", 1, create=True, mode="replace")
        tasks = sql("insert into u values (1)"), make, sql("selec")
        self.expect_failure("syntax", transaction(*tasks))
        self.assertEqual((self.count("t"), self.count("u")), (0, 0))

    def test_create_after_a_read(self):
        self.succeed(sql("create table u (v int); insert into u values (1)"))
        copy = flow(source("select * from u"), destination(create=True))
        self.succeed(transaction(sql("select * from u"), copy))
        self.assertEqual(self.rows(), ["1"])

    def test_an_update_counts_the_rows_that_it_finds(self):
        update = sql("update t set v = 1", affected_into="n")
        self.succeed(self.load("int32", 1, 2, create=True))
        self.assertIn("rows affected 2", self.succeed(update, variables={"n": 0}))

    def test_what_a_type_lacks_is_not_read_as_something_else(self):
        for kind, value in ("time", "-30:00:00"), ("date", "0000-00-00"), ("date", "2026-00-01"):
            with self.subTest(value):
                self.succeed(sql(f"create or replace table t select cast('{value}' as {kind}) v"))
                self.expect_failure("column 'v'", flow(source("select * from t"), to_file()))
                self.assertEqual(self.rows(v="string"), [value])

    def test_an_engine_that_ignores_rollback_is_refused(self):
        for engine in "MyISAM", "Aria", "MEMORY":
            self.succeed(sql(f"create or replace table t (v int) engine = {engine}"))
            self.expect_failure("ignores rollback", self.load("int32", 1))
            self.assertEqual(self.count(), 0)

    def test_replace_deletes_nothing_from_such_a_table(self):
        self.succeed(sql("create table t (v int) engine = MyISAM; insert into t values (7)"))
        self.expect_failure("ignores rollback", self.load("int32", 1, mode="replace"))
        self.assertEqual(self.rows(), ["7"])

    def test_a_statement_that_changes_such_a_table_fails_the_transaction(self):
        self.succeed(sql("create table t (v int); create table u (v int) engine = MyISAM"))
        tasks = transaction(self.load("int32", 1), sql("insert into u values (1)"))
        self.expect_failure("ignores rollback", tasks)
        self.assertEqual(self.count(), 0)

    def test_no_value_is_bent_even_by_a_lax_server(self):
        self.set_global("sql_mode", "'NO_BACKSLASH_ESCAPES,EMPTY_STRING_IS_NULL'")
        for declared, kind, good, bad in (
            ("int not null", "int32", "1", '""'),
            ("mediumint", "int32", "1", "99999999"),
            ("varchar(3)", "string", "a\\'", "abcd"),
            ("tinytext", "string", '""', "x" * 256),
            ("varchar(9) character set latin1", "string", "é", "😀"),
            ("enum('a', 'b')", "string", "a", "c"),
            ("enum('a', 'b', 'c')", "string", "c", "3"),
            ("enum('a', 'b', 'c')", "int32", "", "3"),
            ("enum('2', '3', 'x')", "int32", "3", "1"),
            ("enum('a', 'b')", "string", "a", "A"),
            ("enum('a', 'b')", "string", "a", "a "),
            ("enum('', 'b''\\\\c')", "string", "b'\\c", "2"),
            ("enum('😀', 'é')", "string", "😀", "e"),
            ("set('a', 'b')", "string", '"a,b"', "3"),
            ("set('a', 'b')", "string", '""', '"a,B"'),
            ("year", "int32", "2026", "26"),
            ("year", "string", "0", "99"),
            ("binary(2)", "bytes", "00ff", "ff"),
            ("double(5,2)", "float64", "0.25", "0.125"),
            ("decimal(60,1)", "string", "1.5", "1.25"),
            ("datetime", "timestamp", "2026-03-02 10:00:00", "2026-03-02 10:00:00.5"),
            ("time(1)", "time", "10:00:00.5", "10:00:00.25"),
            ("timestamp null", "timestamptz", "2026-03-02 10:00:00+00:00", "1960-01-01T00:00:00Z"),
            ("int check (v > 0)", "int32", "1", "0"),
        ):
            for keys in {}, {"mode": "upsert"}:
                with self.subTest(declared, **keys):
                    self.succeed(sql(f"create or replace table t (id int key, v {declared})"))
                    lines = [f"1,{good}", "2," + ("" if bad == '""' else bad)]
                    given = self.from_file({"id": "int32", "v": kind}, lines)
                    write = destination(name="write", on_error="redirect", **keys)
                    write["on_truncation"] = "redirect"
                    self.succeed(flow(given, write, to_file(input="write.error", columns=["id"])))
                    self.assertEqual(self.lines(), ["2"])
                    self.assertEqual(self.rows("select v from t"), [good])

    def test_a_zero_stays_in_an_auto_increment_column(self):
        self.succeed(sql("create table t (v int auto_increment key)"))
        self.succeed(self.load("int32", 0))
        self.assertEqual(self.rows(), ["0"])

    def test_a_query_that_cuts_a_value_fails(self):
        query = "select group_concat(repeat('x', 1000)) as v from seq_1_to_2000"
        self.expect_failure("cut", flow(source(query), to_file()))
        self.expect_failure("cut", sql(query))

    def test_a_statement_that_rounds_says_so_and_fails_no_later_query(self):
        script = "create table t (v decimal(3,1)); insert into t values (1.25); select 1"
        output = self.succeed(sql(script))
        self.assertIn("Data truncated for column 'v'", output)

    def test_upsert_overwrites_no_row_with_other_keys(self):
        self.succeed(
            sql("create table t (k varchar(9) primary key, v int unique, note text)"),
            sql("insert into t values ('a', 1, 'kept')"),
        )
        for line in "b,1,lost", "A,2,lost":
            given = self.from_file({"k": "string", "v": "int32", "note": "string"}, [line])
            self.expect_failure("Duplicate entry", flow(given, destination(mode="upsert")))
        self.assertEqual(self.rows(), ["a,1,kept"])

    def test_upsert_needs_an_index_on_its_keys(self):
        self.succeed(sql("create table t (v int)"))
        self.expect_failure("unique index", self.load("int32", 1, mode="upsert", keys=["v"]))

    def test_a_lock_is_not_waited_for_for_ever(self):
        self.succeed(sql("create table t (v int primary key)"))
        self.hold("begin; insert into t values (1)")
        for task in self.load("int32", 1), sql("alter table t add w int"):
            self.expect_failure("lock_timeout", task, db={"lock_timeout": 1})

    def test_a_deadlock_does_not_let_a_manual_transaction_go_on(self):
        self.succeed(sql("create table t (v int key); create table u (v int key)"))
        other = self.hold("begin; insert into t select seq from seq_1_to_100")
        first = sql("begin; insert into u values (1)")
        ready = {"type": "log", "message": "holding"}
        clash = tolerated(self.load("int32", 1))
        rest = sql("insert into u values (2)"), sql("commit")
        process = self.start(first, ready, clash, *rest, db=RETAINED)
        next(line for line in process.stdout if "holding" in line)
        other.communicate("insert into u values (1); rollback;")
        self.assertIn("ended the transaction", self.finish(process, 1))
        self.assertEqual(self.count("u"), 0)

    def test_a_statement_whose_reply_is_lost_is_not_retried(self):
        def lose_outcome(client_end, server, message):
            prepares = b"\x16"
            if message[4:5] == prepares:
                server.sendall(message)
                client_end.sendall(server.recv(999))
                message = client_end.recv(999)
            server.sendall(message)
            server.recv(999)
            client_end.close()

        self.succeed(sql("create table t (v int)"))
        task = sql("insert into t values (1)", retry={"attempts": 3, "delay": "1ms"})
        self.expect_failure("may have been", task, db=self.relay(b"into t", lose_outcome))
        self.assertEqual(self.count(), 1)

    def test_a_lost_commit_is_settled_by_its_marker(self):
        self.addCleanup(self.drop, "weir_commits")
        for strike, rows in (lose_request, 0), (lose_reply, 1):
            self.succeed(sql("create or replace table t (v int)"))
            tasks = self.load_and_move(1)
            self.finish(self.start(tasks, db=self.relay(b"xa commit", strike)), 1 - rows)
            self.assertEqual(self.count(), rows)
            self.assertEqual((self.folder / "done.csv").exists(), rows == 1)

    def test_the_probe_waits_for_a_commit_under_way(self):
        def land_late(client_end, server, message):
            client_end.close()
            await_lock_wait(process)
            server.sendall(message)

        self.addCleanup(self.drop, "weir_commits")
        self.succeed(sql("create table t (v int)"))
        tasks = self.load_and_move(1)
        process = self.start(tasks, db=self.relay(b"xa commit", land_late))
        self.finish(process)
        self.assertEqual(self.count(), 1)
        self.assertTrue((self.folder / "done.csv").exists())

    def test_a_plain_commit_leaves_no_table(self):
        self.drop("weir_commits")
        self.succeed(self.load("int32", 1, create=True))
        self.assertEqual(administer("show tables like 'weir%'"), "")

    def test_a_server_that_flushes_late_cannot_decide_for_a_file(self):
        self.set_global("innodb_flush_log_at_trx_commit", 2)
        self.succeed(self.load("int32", 1, create=True))
        tasks = self.load_and_move(2)
        self.expect_failure("innodb_flush_log_at_trx_commit", tasks)
        self.assertEqual(self.rows(), ["1"])


class Native(ByAnyDriver, OnServer):
    def test_the_server_is_given_no_local_file(self):
        (self.folder / "private.txt").write_text("1\n")
        self.succeed(sql("create table t (v int)"))
        load = sql("load data local infile 'private.txt' into table t")
        self.expect_failure("is refused", self.load("int32", 2), load, db=RETAINED)
        self.assertEqual(self.rows(), ["2"])

    def test_loads_need_neither_local_infile_nor_large_packets(self):
        self.set_global("local_infile", 0)
        self.set_global("max_allowed_packet", 16384)
        values = [f"{i:05}'\\" + "x" * 100 for i in range(3000)]
        self.succeed(self.load("string", *values, create=True))
        self.assertEqual(self.rows(), values)
        self.expect_failure("max_allowed_packet", self.load("string", "x" * 20_000))

    def test_a_file_that_grows_during_its_load_is_not_archived(self):
        self.succeed(sql("create table t (v varchar(200) primary key)"))
        load = self.load("string", "held")
        file = self.enterContext(open(self.folder / load["components"][0]["path"], "a"))
        file.writelines(f"{i:0200}\n" for i in range(200_000))  # far more than a flow reads ahead
        file.flush()
        other = self.hold("begin; insert into t values ('held')")
        process = self.start(transaction(load, move_input(load, "done.csv")))
        await_lock_wait(process)
        print("late", file=file, flush=True)
        other.communicate("rollback;")
        self.assertIn("changed while it was being read", self.finish(process, 1))
        self.assertEqual((self.count(), (self.folder / "done.csv").exists()), (0, False))

    def test_its_own_types(self):
        columns = "b bit(1), w bit(64), y year, u uuid, j json, f float(5,2), s set('a', 'b')"
        line = f"true,{2**64 - 1},2026,123e4567-e89b-12d3-a456-426655440000,[1],0.25,\"a,b\""
        self.succeed(sql(f"create table t (id int key, {columns})"))
        for keys in {}, {"mode": "upsert"}:
            given = self.from_file(dict.fromkeys(["id", *"bwyujfs"], "string"), ["1," + line])
            self.succeed(flow(given, destination(**keys)))
            self.assertEqual(self.rows(), ["1," + line])
        rounded = self.from_file({"id": "int32", "f": "float32"}, ["2,0.125"])
        self.expect_failure("would be rounded", flow(rounded, destination()))

    def test_a_users_settings_change_no_value(self):
        self.succeed(
            sql("create table t (v timestamp null); set time_zone = '+05:00', names latin1"),
            self.load("timestamptz", "2026-03-02T10:00:00Z") | {"delay_validation": True},
            db=RETAINED,
        )
        self.assertEqual(self.rows("select unix_timestamp(v) as v from t"), ["1772445600"])

    def test_a_procedure_gives_each_result(self):
        self.addCleanup(administer, "drop procedure p")
        make = sql("create or replace procedure p(n int) begin select n; select 2, 3; end")
        rows = {"type": "rows"}
        call = sql("call p(${{ 1 }})", rows_into=["x", "y"])
        self.succeed(make, call, variables={"x": rows, "y": rows})

    def test_a_timeout_ends_a_statement_whose_network_hangs(self):
        task = sql("select 'trigger'", timeout="1s")
        self.expect_failure("timed out", task, db=self.relay(b"trigger", hang))

    def test_a_large_result_takes_little_memory(self):
        query = "select seq, repeat('x', 1000) as v from seq_1_to_400000"
        self.assertLess(self.peak_mib(flow(source(query), to_file(columns=["seq"]))), 150)
        self.assertEqual(len(self.lines()), 400_000)


class ThroughOdbc(ByAnyDriver, OnServer):
    driver = {"type": "odbc", "connection_string": ODBC}


class TwoPhase(OnServer):
    def setUp(self):
        super().setUp()
        self.succeed(sql("create table t (v int)"))
        self.addCleanup(self.drop, "weir_commits")

    def run_both(self, code, trigger, strike):
        other = {"other": {"type": "sqlite", "path": "other.db"}}
        tasks = transaction(self.load("int32", 1), sql("create table x (v)", connection="other"))
        self.finish(self.start(tasks, db=self.relay(trigger, strike), connections=other), code)
        self.assertEqual(administer("xa recover"), "")
        self.assertEqual(self.count(), 1 - code)

    def test_a_lost_commit_is_finished_on_a_new_connection(self):
        self.run_both(0, b"xa commit", lose_request)

    def test_a_prepare_that_lands_late_is_rolled_back(self):
        def land_late(client_end, server, message):
            probes = "show global status like 'Com_xa_start'"
            before = administer(probes)
            client_end.close()
            while administer(probes) == before:
                pass
            server.sendall(message)
            server.recv(99)
            server.close()

        self.run_both(1, b"xa prepare", land_late)


class Connecting(OnServer):
    def test_the_password_key_outranks_the_url(self):
        wrong = {"url": URL.replace(PASSWORD, "not-the-one")}
        output = self.expect_failure("Access denied", sql("select 1"), db=wrong, code=2)
        self.assertNotIn("not-the-one", output)
        self.assertIn("127.0.0.1", output)
        self.succeed(sql("select 1"), db=wrong | {"password": PASSWORD})

    def test_signs_in_a_password_are_decoded(self):
        self.addCleanup(administer, "drop user odd@'127.0.0.1'")
        administer("grant select on weir.* to odd@'127.0.0.1' identified by 'a@:/?%b'")
        url = f"mysql://odd:a@:%2F%3f%25b@127.0.0.1:{PORT}/weir"
        self.succeed(sql("select 1"), db={"url": url})

    def test_no_error_shows_a_password_in_the_url(self):
        place = URL.split("@")[1]
        for url in (
            f"mysql://weir:hidden@words@{place}",
            f"mysql://weir:12/words@{place}",
            f"mysql://weir:words%zz@{place}",
            f"mysql://weir:words@{place}?nonsense=1",
            f"mysql://weir:words@{place}?ssl_mode=1",
            f"mysql://weir:words@127.0.0.1:{PORT}",
            f"postgres://weir:words@{place}",
        ):
            with self.subTest(url):
                output = self.expect_failure("error", sql("select 1"), db={"url": url}, code=2)
                self.assertNotIn("words", output)

    def test_a_server_without_tls_is_refused_when_it_is_to_be_verified(self):
        verified = {"url": URL + "?ssl_mode=verify_identity"}
        self.expect_failure("SSL", sql("select 1"), db=verified, code=2)

    def test_a_server_that_never_answers(self):
        with socket.create_server(("127.0.0.1", 0)) as silent:
            url = f"mysql://weir@127.0.0.1:{silent.getsockname()[1]}/weir"
            keys = {"url": url, "connect_timeout": 1}
            self.expect_failure("cannot connect", sql("select 1"), db=keys, code=2)

    def test_a_user_who_may_not_create_is_told_what_to_ask_for(self):
        self.drop("weir_commits")
        self.addCleanup(self.drop, "weir_commits")
        self.addCleanup(administer, "drop user plain@'127.0.0.1'")
        administer("create table t (v int); create user plain@'127.0.0.1'")
        administer("grant select, insert on t to plain@'127.0.0.1'")
        plain = {"url": f"mysql://plain@127.0.0.1:{PORT}/weir"}
        self.succeed(self.load("int32", 1), db=plain)
        tasks = self.load_and_move(2)
        statement = self.expect_failure("administrator run '", tasks, db=plain).split("run '")[1]
        administer(statement.split("', and grant")[0])
        administer("grant select, insert, delete on weir_commits to plain@'127.0.0.1'")
        self.succeed(tasks, db=plain)
        self.assertEqual((self.rows(), self.count("weir_commits")), (["1", "2"], 0))
