"""An imported flow gives the rows that SSIS's documentation says that it gave."""

from dtsx import Flow, Imports, dts, expression, flat_file, made, manager, mark, output, properties
from dtsx import DATABASE, then, used, variable

REDIRECT = {"errorRowDisposition": "RedirectRow"}


def errors(name, *columns):
    return output(name, *columns, made(f"{name}.ErrorCode", "i4"), isErrorOut="true")


class Flows(Imports):
    def setUp(self):
        super().setUp()
        self.flow = Flow()

    def values(self, name, rows, /, **kinds):
        """A source of these rows."""
        types = {"str": "text", "i4": "integer", "r8": "real"}
        self.query(
            f"create table s_{name} ({', '.join(f'{c} {types[k]}' for c, k in kinds.items())})"
        )
        self.query(f"insert into s_{name} values {rows}")
        self.flow.query(name, f"select * from s_{name}", **kinds)


class Files(Flows):
    def read_file(self, content, **settings):
        (self.folder / "in.csv").write_bytes(content)
        columns = made("f.n", "i4", **REDIRECT), made("f.s"), made("f.rest")
        bad = errors("bad", made("bad.Flat File Source Error Output Column", "text"))
        self.flow = Flow()
        self.flow.add(
            "f", "FlatFileSource", output("f", *columns), bad, connection="in", **settings
        )
        self.flow.keep("f", "f.n", "f.s", "f.rest")
        self.flow.keep("bad", "bad.Flat File Source Error Output Column", table="u")
        self.run_package(flat_file("in", "C:\\Data\\in.csv", "n s rest"), self.flow.task())

    def test_fields_go_by_place_and_rows_may_be_short_or_long(self):
        self.read_file(b'other,names,here\r\n1,caf\xe9,"q"\r\n,,\r\n3,a\r\n4,a,b,c\r\nx,y,z\r\n')
        self.assertEqual(
            self.rows("abc"), [(1, "café", '"q"'), (0, "", ""), (3, "a", None), (4, "a", "b,c")]
        )
        self.assertEqual(self.rows("a", "u"), [("x,y,z",)])

    def test_a_bad_value_that_is_ignored_is_null_and_an_empty_one_is_not(self):
        self.write("in.csv", "s,n,day\nbad,N/A,never\nempty,,\nsound,7,3/4/2026\n")
        ignore = {"errorRowDisposition": "IgnoreFailure"}
        columns = (
            made("f.s", **ignore),
            made("f.n", "i4", **ignore),
            made("f.day", "dbDate", **ignore),
        )
        self.flow.add("f", "FlatFileSource", output("f", *columns), connection="in")
        self.flow.keep("f", "f.n", "f.day")
        self.run_package(
            flat_file("in", "C:\\Data\\in.csv", "s n day"), self.flow.task(LocaleID=2057)
        )
        self.assertEqual(self.rows("ab"), [(None, None), (0, "1753-01-01"), (7, "2026-04-03")])

    def test_retained_nulls(self):
        self.read_file(b"n,s,rest\r\n,,x\r\n", RetainNulls="true")
        self.assertEqual(self.rows("abc"), [(None, None, "x")])

    def test_a_destination_has_its_managers_layout(self):
        self.values("s", "(1, ''), (2, 'é')", n="i4", v="str")
        self.flow.add(
            "w",
            "FlatFileDestination",
            self.flow.input("s", used("s.v", "c"), used("s.n", "a")),
            connection="out",
        )
        named = expression("ConnectionString", '"C:\\\\Data\\\\" + @[User::name]')
        self.environment["WEIR_PATH_MAP"] = f"C:\\Data={self.folder}"
        self.run_package(
            variable("name", "o.csv"), flat_file("out", "", "a b c", named), self.flow.task()
        )
        self.assertEqual((self.folder / "o.csv").read_bytes(), b"a,b,c\r\n1,,\r\n2,,\xe9\r\n")
        del self.environment["WEIR_PATH_MAP"]
        self.refuses("WEIR_PATH_MAP", "run", "out/p.yaml", "--env", "env.yaml")

    def test_columns_to_files_and_back(self):
        self.values("s", "('C:\\Data\\x.txt', 'é')", path="str", v="str")
        target = used("s.path", settings={"FileDataColumnID": "#{in s.v}"}), used(
            "s.v", cachedDataType="text"
        )
        self.flow.add("export", "Extractor", self.flow.input("s", *target), output("e"))
        source = used("s.path", settings={"FileDataColumnID": "#{i.back}"})
        self.flow.add(
            "import", "Inserter", self.flow.input("e", source), output("i", made("i.back", "text"))
        )
        self.flow.keep("i", "i.back")
        self.environment["WEIR_PATH_MAP"] = f"C:\\Data={self.folder}"
        self.run_package(self.flow.task())
        self.assertEqual(
            ((self.folder / "x.txt").read_bytes(), self.rows("a")), (b"\xe9", [("é",)])
        )


class Rows(Flows):
    def test_derived_columns_see_the_input_and_may_share_its_names(self):
        self.values("s", "(7, 'a')", n="i4", v="str")
        half = used("s.n", settings={"Expression": "#{s.n} / 2.0"}, cachedDataType="i4")
        other = made(
            "d.v", settings={"Expression": '[UPPER](#{s.v}) + (DT_WSTR,5)#{s.n} + "#{x} @y"'}
        )
        self.flow.add("d", "DerivedColumn", self.flow.input("s", half), output("d", other))
        self.flow.keep("d", "s.n", "s.v", "d.v")
        self.run_package(self.flow.task())
        self.assertEqual(self.rows("abc"), [(4, "a", "A7#{x} @y")])

    def test_conversions_follow_the_locale_and_redirect(self):
        self.values("s", "('3/4/2026', '1,5'), ('2026-03-04', '2'), ('x', '0')", day="str", n="str")
        given = [used(f"s.{name}", cachedDataType="str") for name in ("day", "n")]
        copies = [
            made(f"c.{name}", kind, {"SourceInputColumnLineageID": f"#{{s.{name}}}"}, **REDIRECT)
            for name, kind in (("day", "dbDate"), ("n", "r8"))
        ]
        self.flow.add(
            "c", "DataConvert", self.flow.input("s", *given), output("c", *copies), errors("bad")
        )
        self.flow.keep("c", "c.day", "c.n")
        self.flow.keep("bad", "s.day", "bad.ErrorCode", table="u")
        self.run_package(self.flow.task(), LocaleID=1031)
        self.assertEqual(
            (self.rows("ab"), self.rows("ab", "u")),
            ([("2026-04-03", 1.5), ("2026-03-04", 2)], [("x", -1)]),
        )

    def test_a_split_in_its_order_and_paths_that_end_anywhere(self):
        self.values("s", "(1), (2), (3)", n="i4")
        cases = [
            output(name, properties({"Expression": text, "EvaluationOrder": order}))
            for name, text, order in (("any", "#{s.n} > 1", 1), ("big", "#{s.n} > 2", 0))
        ]
        self.flow.add(
            "split",
            "ConditionalSplit",
            self.flow.input("s"),
            *cases,
            output("rest", properties({"IsDefaultOut": "true"})),
        )
        self.flow.keep("any", "s.n")
        self.flow.add(
            "count", "RowCount", self.flow.input("big"), output("counted"), VariableName="User::k"
        )
        self.flow.add("nowhere", "Multicast", self.flow.input("rest"), output("m"))
        self.run_package(
            variable("k", 0, 3), self.flow.task(), mark("k", "User::k"), then("flow", "k")
        )
        self.assertEqual((self.rows("a"), self.marks()), ([(2,)], ["k 1"]))

    def test_copies_case_audit_and_a_command(self):
        self.values("s", "('aB')", v="str")
        self.flow.add(
            "copy",
            "CopyMap",
            self.flow.input("s"),
            output("c", made("c.v", settings={"copyColumnId": "#{s.v}"})),
        )
        self.flow.add(
            "map",
            "CharacterMap",
            self.flow.input("c", used("s.v", settings={"MapFlags": 512})),
            output("m"),
        )
        self.flow.add(
            "audit",
            "Lineage",
            self.flow.input("m"),
            output("a", made("a.name", settings={"LineageItemSelected": 2})),
        )
        values = used("a.name", "Param_0"), used("s.v", "Param_1"), used("c.v", "Param_2")
        self.flow.add(
            "run",
            "OLEDBCommand",
            self.flow.input("a", *values),
            output("r"),
            connection="db",
            SqlCommand="insert into t (a, b, c) values (?, ?, ?)",
        )
        self.run_package(self.flow.task())
        self.assertEqual(self.rows("abc"), [("p", "AB", "aB")])

    def test_unpivot_and_pivot(self):
        self.values("s", "(1, 'a', null), (2, 'b', 'c')", n="i4", x="str", y="str")
        turned = [
            used(
                f"s.{name}", settings={"DestinationColumn": "#{u.v}", "PivotKeyValue": name.upper()}
            )
            for name in "xy"
        ]
        long = made("u.n", "i4"), made("u.v"), made("u.k", settings={"PivotKey": "true"})
        self.flow.add(
            "u",
            "UnPivot",
            self.flow.input("s", used("s.n", settings={"DestinationColumn": "#{u.n}"}), *turned),
            output("u", *long),
        )
        roles = [
            used(f"u.{name}", settings={"PivotUsage": usage}) for usage, name in enumerate("nkv", 1)
        ]
        wide = made("p.n", "i4", {"SourceColumn": "#{u.n}"}), made(
            "p.y", settings={"SourceColumn": "#{u.v}", "PivotKeyValue": "Y"}
        )
        self.flow.add(
            "p",
            "Pivot",
            self.flow.input("u", *roles),
            output("p", *wide),
            PassThroughUnmatchedPivotKeys="true",
        )
        self.flow.keep("u", "u.n", "u.k", "u.v")
        self.flow.keep("p", "p.n", "p.y", table="u")
        self.run_package(self.flow.task())
        self.assertEqual(self.rows("abc"), [(1, "X", "a"), (2, "X", "b"), (2, "Y", "c")])
        self.assertEqual(self.rows("ab", "u"), [(1, None), (2, "c")])


class Keys(Flows):
    def look_up(self, **settings):
        self.values("s", "('a'), ('A'), (null)", k="str")
        key = used("s.k", settings={"JoinToReferenceColumn": "key"})
        found = output("found", made("l.k", "i4", {"CopyFromReferenceColumn": "v"}))
        self.flow.add(
            "l",
            "Lookup",
            self.flow.input("s", key),
            found,
            output("missed"),
            NoMatchBehavior=1,
            **settings,
        )
        self.flow.keep("found", "s.k", "l.k")
        self.flow.keep("missed", "s.k", table="u")

    REFERENCE = "select 'a' as key, 1 as v union all select 'a', 2 union all select null, 3"

    def test_a_full_cache_takes_the_first_and_matches_null(self):
        self.look_up(connection="db", SqlCommand="")
        self.run_package(self.flow.task(expression("[l].[SqlCommand]", f'"{self.REFERENCE}"')))
        self.assertEqual((self.rows("ab"), self.rows("a", "u")), ([("a", 1), (None, 3)], [("A",)]))

    def test_no_cache_compares_as_the_server_did(self):
        self.look_up(connection="db", SqlCommand=self.REFERENCE, CacheType=2)
        self.run_package(self.flow.task())
        self.assertEqual((self.rows("ab"), self.rows("a", "u")), ([("a", 1), ("A", 1)], [(None,)]))

    def test_an_edited_query_for_each_key_is_not_dropped(self):
        query = "select * from (select * from d) [refTable]\nwhere [refTable].[key] = ?"
        self.look_up(
            connection="db", SqlCommand="select * from d", CacheType=1, SqlCommandParam=query
        )
        self.assertEqual(self.convert(DATABASE, self.flow.task())["unconverted"], [])
        edited = self.flow.task().replace("= ?", "= ? and [refTable].[current] = 1")
        self.assertIn("edited", self.convert(DATABASE, edited)["unconverted"][0]["what"])

    def test_a_cache_that_an_earlier_flow_fills(self):
        self.values("r", "('A', 9)", k="str", v="i4")
        columns = [
            used(f"r.{name}", settings={"CacheColumnName": to})
            for name, to in (("k", "key"), ("v", "v"))
        ]
        self.flow.add(
            "c",
            "Cache",
            self.flow.input("r", *columns),
            output("c"),
            connection="c",
            TreatDuplicateKeysAsError="false",
        )
        fill, self.flow = self.flow.task().replace('"flow"', '"fill"'), Flow()
        self.look_up(connection="c", ConnectionType=1)
        cache = manager(
            "c",
            "CACHE",
            "",
            dts("CacheColumn", ObjectName="key", DataType=130),
            dts("CacheColumn", ObjectName="v", DataType=3),
        )
        self.run_package(cache, fill, self.flow.task(), then("fill", "flow"))
        self.assertEqual(self.rows("ab"), [("A", 9)])

    def test_a_full_join_keeps_each_sides_key(self):
        self.values("l", "(null, 'n'), (1, 'a')", k="i4", v="str")
        self.values("r", "(null, 'm'), (2, 'b')", k="i4", v="str")
        sides = [
            self.flow.input(side, used(f"{side}.k", cachedSortKeyPosition=1), used(f"{side}.v"))
            for side in "lr"
        ]
        joined = [
            made(f"j{side}.{name}", settings={"InputColumnID": f"#{{in {side}.{name}}}"})
            for side, name in ("lk", "lv", "rv")
        ]
        self.flow.add("j", "MergeJoin", *sides, output("j", *joined), JoinType=0, NumKeyColumns=1)
        self.flow.keep("j", "jl.k", "jl.v", "jr.v")
        self.run_package(self.flow.task())
        self.assertEqual(self.rows("abc"), [(None, "n", "m"), (1, "a", None), (None, None, "b")])

    def test_union_sort_and_aggregate(self):
        self.values("l", "('B', 1), ('a', 2)", k="str", n="i4")
        self.values("r", "('b'), ('a')", other="str")
        into = {name: {"OutputColumnLineageID": f"#{{u.{name}}}"} for name in "kn"}
        sides = self.flow.input(
            "l", used("l.k", settings=into["k"]), used("l.n", settings=into["n"])
        ), self.flow.input("r", used("r.other", settings=into["k"]))
        self.flow.add("u", "UnionAll", *sides, output("u", made("u.k"), made("u.n", "i4")))
        totals = [
            made(
                f"g.{name}",
                settings={"AggregationColumnId": f"#{{u.{source}}}", "AggregationType": kind},
            )
            for name, source, kind in (("key", "k", 0), ("rows", "", 2), ("n", "n", 4))
        ]
        self.flow.add("g", "Aggregate", self.flow.input("u"), output("g", *totals))
        ordered = [
            made(f"s.{name}", settings={"SortColumnId": f"#{{g.{name}}}"})
            for name in ("key", "rows", "n")
        ]
        self.flow.add(
            "s",
            "Sort",
            self.flow.input("g", used("g.key", settings={"NewSortKeyPosition": -1})),
            output("s", *ordered),
        )
        self.flow.keep("s", "s.key", "s.rows", "s.n")
        self.run_package(self.flow.task())
        self.assertEqual(self.rows("abc"), [("B", 1, 1), ("b", 1, None), ("a", 2, 2)])

    def test_a_dimension_routes_its_rows(self):
        self.query("create table d (id integer, city text, name text, ended text)")
        self.query(
            "insert into d values (1, 'x', null, null), (2, 'x', 'n', null), "
            "(3, 'x', 'n', null), (4, 'x', 'n', 'then')"
        )
        self.values(
            "s",
            "(1, 'x', null), (2, 'y', 'm'), (3, 'x', null), (4, 'x', 'n')",
            id="i4",
            city="str",
            name="str",
        )
        roles = [
            used(f"s.{name}", name, {"ColumnType": role})
            for name, role in (("id", 1), ("city", 3), ("name", 2))
        ]
        ports = {
            "New Output": "t",
            "Historical Attribute Inserts Output": "u",
            "Changing Attribute Updates Output": "v",
        }
        self.flow.add(
            "d",
            "SCD",
            self.flow.input("s", *roles),
            *map(output, ports),
            connection="db",
            SqlCommand="select * from d",
            CurrentRowWhere="ended is null",
        )
        for port, table in ports.items():
            self.flow.keep(port, "s.id", table=table)
        self.run_package(self.flow.task())
        self.assertEqual([self.rows("a", table) for table in "tuv"], [[(4,)], [(2,)], [(3,)]])

    def test_a_fuzzy_lookup_takes_the_nearest(self):
        if "parquet_source" not in self.weir("plugins"):
            self.skipTest("this build has no DuckDB")
        self.query("create table r (name text, id integer)")
        self.query("insert into r values ('Kettle', 1), ('Ladle', 2)")
        self.values("s", "('ladel'), ('xyz'), ('KETTLE')", v="str")
        added = made("f.id", "i4", {"CopyFromReferenceColumn": "id"}), made(
            "f._Similarity", "r4", {"ColumnType": 1}
        )
        key = used("s.v", settings={"JoinToReferenceColumn": "name"})
        self.flow.add(
            "f",
            "FuzzyLookup",
            self.flow.input("s", key),
            output("f", *added),
            connection="db",
            ReferenceTableName="_x005B_r_x005D_",
            MinSimilarity=0.8,
        )
        self.flow.keep("f", "s.v", "f.id", "f._Similarity")
        self.run_package(self.flow.task())
        self.assertEqual(
            self.rows(["a", "b", "round(c, 1)"]),
            [("ladel", 2, 1), ("xyz", None, 0), ("KETTLE", 1, 1)],
        )
