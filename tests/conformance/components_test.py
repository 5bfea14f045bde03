"""The components that write SQL of their own: lookups, dimensions and a command for each row."""

from harness import Case, destination, flow, sql, to_file, transaction

CACHES = [{"cache": cache} for cache in ("full", "shared", "partial", "none")]
CACHES.append({"cache": "partial", "max_memory": "1KiB"})


class Components(Case):
    def make(self, columns, lines, **keys):
        self.succeed(flow(self.from_file(columns, lines), destination(create=True, **keys)))


class Lookups(Components):
    def found(self, types, lines, **keys):
        """The same in every cache mode."""
        results = []
        for cache in CACHES:
            lookup = {"type": "lookup", "connection": "db", "add": "v", "on_no_match": "ignore"}
            given = self.from_file(types, lines, empty_rows="keep")
            self.succeed(flow(given, lookup | cache | keys, to_file(columns="v")))
            results.append(self.lines())
            self.assertEqual(results[-1], results[0], cache)
        return results[0]

    def test_one_rule_compares_text_whatever_the_cache(self):
        self.make({"k": "string(9)", "v": "int32"}, ["ab,1", "CD ,2", "Éa%,3", ",4", "ea%,5"])

        def found(**rule):
            keys = ["ab", "AB", "ab ", "cd", "éA%", "", "ea%"]
            return ",".join(self.found({"k": "string"}, keys, table="t", keys="k", **rule))

        self.assertEqual(found(), "1,,,,,,5")
        self.assertEqual(found(ignore_case=True), "1,1,,,3,,5")
        self.assertEqual(found(ignore_trailing_spaces=True, match_nulls=True), "1,,1,,,4,5")
        self.assertEqual(found(ignore_case=True, ignore_trailing_spaces=True), "1,1,1,2,3,,5")

    def test_many_keys_of_two_columns(self):
        pairs = [(a, b) for a in range(50) for b in range(30)]
        columns = {"a": "int64", "b": "string(9)"}
        self.make(columns | {"v": "int32"}, [f"{a},x{b},{a * b}" for a, b in pairs if a != b])
        lines = [f"{a},x{b}" for a, b in pairs * 2]
        found = self.found(columns | {"a": "int16"}, lines, sql="select * from t;", keys=["a", "b"])
        self.assertEqual(found, [str(a * b) if a != b else "" for a, b in pairs * 2])

    def test_a_range_of_dates(self):
        versions = ["1,2026-02-01,,3", "1,,2026-01-01,1", "1,2026-01-01,2026-01-31,2"]
        self.make({"k": "int32", "f": "date", "u": "date", "v": "int32"}, versions)
        days = ["1,1999-01-01", "1,2026-01-01", "1,2026-01-31", "1,9999-12-31"]
        days += ["2,2026-01-05", "1,"]
        keys = {"table": "t", "keys": "k", "range": {"column": "d", "from": "f", "to": "u"}}
        keys["columns"] = {"f": "date", "u": "date"}
        found = self.found({"k": "int32", "d": "date"}, days, **keys)
        self.assertEqual(found, ["1", "2", "", "3", "", ""])

    def test_a_member_is_inferred_once_and_goes_with_a_rollback(self):
        for cache in "full", "partial", "none":
            self.drop("t")
            self.succeed(sql("create table t (k int, n int, v int default 7)"))
            self.succeed(sql("insert into t values (1, 0, 1)"))
            lookup = {"type": "lookup", "connection": "db", "table": "t", "keys": "k", "add": "v"}
            lookup |= {"cache": cache, "on_no_match": "insert", "inferred": {"n": "k * 2"}}
            load = flow(self.from_file({"k": "int32"}, [2, 1, 3] * 500), lookup, to_file())
            self.expect_failure("error", transaction(load, sql("select nothing from t")))
            self.assertEqual(self.count(), 1)
            self.succeed(load)
            self.assertEqual(self.lines(), ["2,7", "1,1", "3,7"] * 500)
            self.assertEqual(self.rows(), ["1,0,1", "2,4,7", "3,6,7"])

    def test_two_lookups_infer_a_member_once(self):
        self.succeed(sql("create table t (k int, v int default 7)"))
        lookup = {"type": "lookup", "connection": "db", "table": "t", "on_no_match": "insert"}
        both = [lookup | {"keys": {key: "k"}, "add": {f"{key}_v": "v"}} for key in "ab"]
        self.succeed(flow(self.from_file({"a": "int32", "b": "int32"}, ["1,1"]), *both, to_file()))
        self.assertEqual(self.rows(), ["1,7"])


class Dimensions(Components):
    GIVEN = {"k": "int32", "city": "string(9)", "price": "decimal(6,2)", "day": "date"}
    TABLE = {"k": "int32", "city": "string(9)", "price": "decimal(6,2)", "f": "date", "u": "date"}

    def update(self, lines, *more, **keys):
        dimension = {"type": "slowly_changing_dimension", "connection": "db", "table": "t"}
        dimension |= {"name": "d", "keys": "k", "history": "city", "overwrite": "price"}
        dimension |= {"valid_from": "f", "valid_to": "u", "current": "now", "as_of": "day"}
        return flow(self.from_file(self.GIVEN, lines), dimension | keys, *more)

    def versions(self):
        return self.rows("select * from t order by k, f", price="decimal(6,2)", now="int32")

    def check_types_one_and_two(self, **keys):
        self.make(self.TABLE | {"now": "int32"}, [], **keys)
        first = ["1,Leeds,1.50,2026-01-01", "2,,,2026-01-01", "3,,2.00,2026-01-01"]
        self.succeed(self.update(first))
        later = ["1,Hull,,2026-03-01", "1,leeds,1.50,2026-02-01", "2,,,2026-02-01"]
        later.append('3,"",2.50,2026-02-01')
        expected = [
            "1,Leeds,,2026-01-01,2026-02-01,0",
            "1,leeds,,2026-02-01,2026-03-01,0",
            "1,Hull,,2026-03-01,,1",
            "2,,,2026-01-01,,1",
            "3,,2.50,2026-01-01,2026-02-01,0",
            '3,"",2.50,2026-02-01,,1',
        ]
        for lines in later, later, first + later:
            self.succeed(self.update(lines))
            self.assertEqual(self.versions(), expected)

    def test_with_a_primary_key(self):
        self.check_types_one_and_two(keys=["k", "f"])

    def test_without_one(self):
        self.check_types_one_and_two()

    def test_many_members_change_in_different_ways(self):
        self.make(self.TABLE | {"now": "int32"}, [], keys=["k", "f"])
        self.succeed(self.update(f"{k},a,0,2026-01-01" for k in range(2500)))
        lines = [f"{k},{'ab'[k % 2]},{k % 3 * k},2026-02-{k % 9 + 10}" for k in range(2500)]
        changed = to_file("changed.csv", input="d.changed")
        self.succeed(self.update(lines, changed, max_memory="8KiB"))
        self.assertEqual(len(self.lines("changed.csv")), 1250)
        expected = []
        for k in range(2500):
            price, day = f"{k % 3 * k}.00", f"2026-02-{k % 9 + 10}"
            both = [f"{k},a,{price},2026-01-01,{day},0", f"{k},b,{price},{day},,1"]
            expected += both if k % 2 else [f"{k},a,{price},2026-01-01,,1"]
        self.assertEqual(self.versions(), expected)

    def test_changes_within_a_day_leave_one_version_however_often_they_come(self):
        self.make(self.TABLE | {"now": "int32"}, [])
        self.GIVEN = self.GIVEN | {"day": "timestamp"}
        for _ in range(3):
            self.succeed(self.update(["1,a,0,2026-01-01 09:00:00", "1,b,0,2026-01-01 15:00:00"]))
        self.assertEqual(self.versions(), ["1,b,0.00,2026-01-01,,1"])

    def test_text_is_compared_as_the_table_keeps_it(self):
        self.succeed(sql("create table t (k int, city char(5), price decimal(6,2))"))
        given = self.from_file(dict.fromkeys(["k", "city", "price"], "string"), ["007,B ,12.5"])
        keys = {"type": "slowly_changing_dimension", "connection": "db", "table": "t", "keys": "k"}
        keys |= {"name": "d", "overwrite": ["city", "price"], "ignore_trailing_spaces": True}
        self.succeed(flow(given, keys))
        self.assertIn("d.unchanged 1", self.succeed(flow(given, keys)))
        self.assertEqual(self.count(), 1)

    def test_a_member_that_another_component_adds_meanwhile_fails_the_flow(self):
        self.make(self.TABLE | {"now": "int32"}, [])
        other = destination(input="c0", columns="k")
        load = self.update(["1,a,0,2026-01-01"], other, input="c0")
        self.expect_failure("two current rows", load)
        self.assertEqual(self.count(), 0)

    def test_rows_that_have_no_place_are_bad(self):
        stored = ["1,a,0,2026-02-01,,1", "2,a,0,2026-01-01,9999-12-31,1"]
        self.make(self.TABLE | {"now": "int32"}, stored)
        lines = ["1,b,0,2026-01-01", "2,a,0,2026-03-01", ",a,0,2026-03-01"]
        lines += ["3,a,0,2026-03-01", "3,b,0,2026-03-01"]
        self.expect_failure("'k' is NULL", self.update(lines))
        self.assertEqual(self.count(), 2)
        bad = to_file(input="d.error", columns="error_message")
        self.succeed(self.update(lines, bad, on_error="redirect"))
        reasons = ["is NULL", "the member's past", "give it as 'open_end'", "the same 'as_of'"]
        self.assertEqual([why in line for why, line in zip(reasons, self.lines())], [True] * 4)
        self.assertEqual(self.count(), 3)
        self.succeed(self.update(["2,b,0,2026-03-01"], open_end="9999-12-31"))
        self.assertIn("2,b,0.00,2026-03-01,9999-12-31,1", self.versions())


class Commands(Components):
    def command(self, lines, *more, **keys):
        statement = "insert into t values (${{ 10 / n }}, ${{ v }})"
        command = {"name": "run", "type": "db_command", "connection": "db", "sql": statement}
        return flow(self.from_file({"n": "int32", "v": "string"}, lines), command | keys, *more)

    def test_bad_rows_fail_the_flow_or_are_redirected(self):
        self.need_savepoints()
        self.succeed(sql("create table t (id int primary key, v varchar(99))"))
        lines = ["1,'); drop table t --", "5,", "4,twice", "0,zero", "10,last"]
        self.expect_failure("n = 4", self.command(lines[:3]))
        self.assertEqual(self.count(), 0)
        bad = to_file("bad.csv", input="run.error", columns="v")
        self.succeed(self.command(lines, to_file(columns="n"), bad, on_error="redirect"))
        self.assertEqual(self.lines(), ["1", "5", "10"])
        self.assertEqual(self.lines("bad.csv"), ["twice", "zero"])
        self.assertEqual(self.rows(), ["1,last", "2,", "10,'); drop table t --"])
