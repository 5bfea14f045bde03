import os

from flows import VALUES, Flows

OUT = {"type": "json_destination", "path": "out.jsonl", "if_exists": "overwrite"}


class Sql(Flows):
    def given(self, name, text, /, **columns):
        self.write(f"{name}.csv", text)
        return {"name": name, "type": "flat_file_source", "path": f"{name}.csv", "columns": columns}

    def result(self, *components):
        self.flow(*components, OUT)
        return [list(row.values()) for row in self.lines("out.jsonl")]

    def test_several_inputs_are_joined_and_one_is_read_twice(self):
        orders = self.given(
            "o",
            "id,who,sum\n1,7,1.50\n2,7,2.25\n3,8,\n",
            id="int32",
            who="int32",
            sum="decimal(9,2)",
        )
        people = self.given("people", "who,name\n7,Zoë\n", who="int32", name="string")
        query = """select name, sum(sum) as total, (select count(*) from orders) as n
                   from orders left join people using (who) group by all order by name"""
        sql = {"type": "sql", "sql": query, "inputs": {"orders": "o", "people": "people"}}
        self.assertEqual(self.result(orders, people, sql), [["Zoë", "3.75", 3], [None, None, 3]])

    def test_rows_keep_their_order_and_a_value_stays_a_value(self):
        numbers = self.given("n", "n\n" + "".join(f"{n}\n" for n in range(300_000)), n="int64")
        sql = {"type": "sql", "sql": """select n, ${{ "'; --" }} as v from input where n % 3 = 0"""}
        self.assertEqual(self.result(numbers, sql), [[n, "'; --"] for n in range(0, 300_000, 3)])

    def test_an_input_with_no_rows_is_still_a_table(self):
        sql = {"type": "sql", "sql": "select count(*) as n from input"}
        self.assertEqual(self.result(self.given("n", "n\n", n="int64"), sql), [[0]])

    def test_every_type_passes_through(self):
        for kind, values in VALUES.items():
            with self.subTest(kind):
                quoted = "".join('"%s"\n' % value.replace('"', '""') for value in values)
                given = self.given("v", "v\n" + quoted, v=kind)
                sql = {"type": "sql", "sql": "from input", "columns": {"v": kind}}
                self.assertEqual(self.result(given, sql), self.result(given))

    def test_mistakes_are_found_before_the_run(self):
        given = self.given("n", "n\n1\n", n="int64")
        for query, words in {
            "select m from input": '"m"',
            "copy input to 'x.csv'": "one query",
            "select n, n from input": "'n'",
            "select n, ${{ 1 }} as n from input": "'n'",
            "select [n] as l from input": "weir lacks",
            "select '10:00:00+05'::timetz as t": "weir lacks",
            "from read_csv('n.csv')": "only its inputs",
            "from read_duckdb('n.csv')": "only its inputs",
            "pivot input on n using count(*)": "ON column IN",
        }.items():
            self.flow(given, {"type": "sql", "sql": query}, OUT, code=2)
            self.assertIn(words, self.log)

    def test_a_query_with_values_runs_only_on_its_rows(self):
        given = self.given("n", "n\n1\n", n="int64")
        query = "select if(count(*) < ${{ 1 }}, error('too few'), count(*)) as n from input"
        self.assertEqual(self.result(given, {"type": "sql", "sql": query}), [[1]])
        pivot = {"type": "sql", "sql": "pivot input on n in (1, 2) using count(*)"}
        self.assertEqual(self.result(given, pivot), [[1, 0]])

    def test_it_spills_and_removes_what_a_killed_run_left(self):
        self.environment["TMPDIR"] = str(self.folder / "tmp")
        (self.folder / "tmp/weir-killed.spill").mkdir(parents=True)
        self.write("tmp/weir-killed.spill/block", "rows")
        self.write("tmp/weir-other", "kept")
        query = """select count(m) as n from (select md5(range::text) as m
                   from range(2500000), input order by m offset 1)"""
        sql = {"type": "sql", "sql": query, "max_memory": "64MiB"}
        self.assertEqual(self.result(self.given("n", "n\n1\n", n="int64"), sql), [[2499999]])
        self.assertEqual(os.listdir(self.folder / "tmp"), ["weir-other"])

    def test_a_failure_among_the_rows_writes_nothing(self):
        sql = {"type": "sql", "sql": "select v::int as n from input"}
        self.flow(self.given("v", "v\n1\nx\n", v="string"), sql, OUT, code=1)
        self.assertIn("'x'", self.log)
        self.assertFalse((self.folder / "out.jsonl").exists())
