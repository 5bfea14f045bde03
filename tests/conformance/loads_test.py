"""Rows into and out of tables."""

import shutil

import yaml
from harness import ROOT, Case, destination, flow, source, sql, to_file, tolerated, transaction

MANY = 20_000  # many batches, and more than a socket's buffer holds of the wide rows
COLUMNS = {"id": "int32", "v": "string"}


class Loads(Case):
    def setUp(self):
        super().setUp()
        for table in "t", "u":
            self.succeed(sql(f"create table {table} (id int primary key, v varchar(999) not null)"))

    def load(self, lines, **keys):
        return flow(self.from_file(COLUMNS, lines), destination(**keys))

    def many(self):
        return [f"{i},{i:0500}x" for i in range(MANY)]

    def test_append(self):
        self.succeed(self.load(["1,a"]), self.load([]), self.load(["2,b"], create=True))
        self.assertEqual(self.rows(), ["1,a", "2,b"])

    def test_many_rows_keep_their_values_and_order(self):
        self.succeed(self.load(self.many()))
        self.assertEqual(self.rows("select * from t order by id desc"), self.many()[::-1])

    def test_columns_left_out_get_their_defaults(self):
        self.drop("t")
        self.succeed(sql("create table t (n int default 5, v varchar(9), id int)"))
        self.succeed(self.load(["1,a"]))
        self.assertEqual(self.rows(), ["5,a,1"])

    def test_create_makes_the_keys_primary(self):
        self.drop("t")
        self.succeed(self.load(["1,a"], create=True, keys=["id"]))
        self.assertEqual(self.kind_of_failure(self.load(["1,b"])), "data")

    def test_replace(self):
        self.succeed(self.load(["1,a", "2,b"]), self.load(["2,c"], mode="replace"))
        self.assertEqual(self.rows(), ["2,c"])

    def test_a_failed_replace_keeps_the_old_rows(self):
        self.succeed(self.load(["1,a"]))
        self.expect_failure("error", self.load([*self.many(), "5,again"], mode="replace"))
        self.assertEqual(self.rows(), ["1,a"])

    def test_upsert_changes_only_its_columns(self):
        self.drop("t")
        self.succeed(
            sql("create table t (id int primary key, v varchar(9), n int)"),
            sql("insert into t values (1, 'a', 7), (2, 'b', 8)"),
        )
        self.succeed(self.load(["2,", "3,c"], mode="upsert"))
        self.succeed(self.load(["1,x", "4,x"], mode="upsert", columns=["id"]))
        self.assertEqual(self.rows(), ["1,a,7", "2,,8", "3,c,", "4,,"])

    def test_upsert_refuses_a_key_that_comes_twice(self):
        self.expect_failure("same key", self.load([*self.many(), "5,again"], mode="upsert"))
        self.assertEqual(self.count(), 0)

    def test_a_refused_row_fails_the_whole_load(self):
        for place in 0, MANY // 2, MANY:
            lines = self.many()
            lines.insert(place, "-1,")
            self.assertEqual(self.kind_of_failure(self.load(lines)), "data")
            self.assertEqual(self.count(), 0)

    def test_only_refused_rows_are_redirected(self):
        self.need_savepoints()
        bad = {0: "-1,", 1500: "7,again", 1501: "-2,", 2999: "2998,again"}
        lines = [bad.get(i, f"{i},x") for i in range(3000)]
        write = destination(name="write", on_error="redirect")
        rejects = to_file("bad.csv", input="write.error", columns=["id", "v", "error_message"])
        self.succeed(flow(self.from_file(COLUMNS, lines), write, rejects))
        refused = [line.split(",", 2) for line in self.lines("bad.csv")]
        self.assertEqual([f"{key},{value}" for key, value, _ in refused], list(bad.values()))
        self.assertTrue(all(message for _, _, message in refused))
        self.assertEqual(self.rows(), [f"{i},x" for i in range(3000) if i not in bad])

    def test_rows_are_redirected_to_the_same_database(self):
        self.need_savepoints()
        lines = [f"{i},x" for i in range(3000)] + [f"{i},again" for i in range(0, 3000, 100)]
        write = destination(name="write", on_error="redirect")
        rejects = destination("u", input="write.error", columns=["id", "v"])
        self.succeed(flow(self.from_file(COLUMNS, lines), write, rejects))
        self.assertEqual((self.count("t"), self.count("u")), (3000, 30))

    def test_a_table_that_feeds_itself(self):
        self.succeed(self.load(self.many()))
        shift = {"type": "derived_column", "columns": {"id": "id + @step"}}
        plain = flow(source("select * from t"), shift, destination())
        bound = flow(source("select * from t where id < ${{ step }}"), shift, destination())
        self.succeed(plain, variables={"step": MANY})
        self.succeed(transaction(bound), variables={"step": 2 * MANY})
        self.assertEqual(self.count(), 4 * MANY)

    def test_two_destinations_on_one_session(self):
        given = self.from_file(COLUMNS, self.many(), name="read")
        self.succeed(flow(given, destination(input="read"), destination("u", input="read")))
        self.assertEqual(self.rows(), self.many())
        self.assertEqual(self.rows("select * from u order by id"), self.many())

    def test_one_destinations_refusal_fails_both(self):
        self.succeed(self.load(["9,taken"], table="u"))
        given = self.from_file(COLUMNS, self.many(), name="read")
        both = flow(given, destination("u", input="read"), destination(input="read"))
        self.assertEqual(self.kind_of_failure(both), "data")
        self.assertEqual((self.count("t"), self.count("u")), (0, 1))

    def test_two_sources_on_one_session(self):
        self.succeed(self.load(self.many()))
        sources = [source("select id from t order by id", name=name) for name in "ab"]
        union = {"type": "union_all", "inputs": ["a", "b"]}
        self.succeed(transaction(flow(*sources, union, to_file())))
        self.assertEqual(self.lines(), [str(i) for i in range(MANY)] * 2)

    def test_a_source_that_is_given_up_leaves_its_session_usable(self):
        self.succeed(self.load(self.many()))
        narrow = source("select * from t order by id", columns={"id": "int8"})
        self.succeed(
            tolerated(flow(narrow, to_file())),
            sql("insert into u values (1, 'after')"),
            db={"retain_same_connection": True},
        )
        self.assertEqual(self.count("u"), 1)

    def test_the_daily_load_example_unchanged(self):
        self.drop("sales", "rejected")
        self.addCleanup(self.drop, "sales", "rejected")
        shutil.copytree(ROOT / "configs/daily_load", self.folder, dirs_exist_ok=True)
        swap = {"connections": {"warehouse": self.connection}}
        (self.folder / "swap.yaml").write_text(yaml.safe_dump(swap))
        self.finish(self.start_weir("run", "package.yaml", "--env", "swap.yaml"))
        expected = [
            "1,2026-03-02,Kettle,39.80",
            '2,2026-03-02,"Mug, large",25.50',
            "3,2026-03-02,Café press,31.00",
            '4,2026-03-03,"9"" pan",24.50',
            "6,2026-03-03,Ladle,20.00",
        ]
        self.assertEqual(self.rows("select * from sales order by id"), expected)
        self.assertEqual(self.rows("select error_column from rejected"), ["quantity"])
        self.assertEqual(len(list((self.folder / "processed").glob("*.csv"))), 2)
        self.assertEqual(list((self.folder / "inbox").iterdir()), [])
