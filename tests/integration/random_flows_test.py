"""Random flows give what the same queries give in SQLite, and the same bytes however they are run.

Every step keeps the same columns, so that any may follow any other. In SQLite each output is a
table, whose rowids are the order of its rows.
"""

import csv
import json
import os
import random
import sqlite3
import subprocess
import tempfile
import unittest
from decimal import Decimal
from pathlib import Path

WEIR = os.environ["WEIR_PROGRAM"]
SEEDS = range(int(os.environ.get("WEIR_RANDOM_FLOWS", 60)))
TYPES = {"i": "int64", "s": "string", "d": "date", "m": "decimal(38,2)", "f": "float64"}
ALL = ", ".join(TYPES)
KEYS = ["i", "s", "d", "m"]
TEXTS = ["a", "A", "a ", "ab", "a\x01", "b,c", "\u20ac", "a text that no view can hold in itself"]
MOST_ROWS = 6000
# Threads, rows in a batch, and memory.
WAYS = [(2, 1024, "256MiB"), (1, 7, "4KiB"), (4, 64, "40KiB")]


class Flow:
    def __init__(self, seed, folder):
        self.random, self.folder = random.Random(seed), folder
        self.database = sqlite3.connect(":memory:")
        self.components, self.tables, self.read = [], {}, set()
        for _ in range(2):
            self.source()
        steps = [self.filter, self.union_all, self.sort, self.merge, self.aggregate]
        for _ in range(self.random.randint(2, 7)):
            self.random.choice([*steps, self.merge_join, self.merge_join, self.lookup])()
        self.ends = [output for output in self.tables if output not in self.read]
        for output in self.ends:
            self.add("flat_file_destination", input=output, path=f"out/{output}.csv")

    def add(self, component, **keys):
        name = f"c{len(self.components)}"
        self.components.append({"name": name, "type": component, **keys})
        return name

    def holds(self, output, query):
        self.tables[output] = table = output.replace(".", "_")
        self.database.execute(f"create table {table} as {query}")
        return output

    def pick(self):
        output = self.random.choice(list(self.tables)[-4:])
        self.read.add(output)
        return output, self.tables[output]

    def keys(self, least=1):
        return self.random.sample(KEYS, self.random.randint(least, 2))

    def rule(self):
        """Return the settings, and what makes a column's key in SQL."""
        case, spaces = self.random.random() < 0.3, self.random.random() < 0.3

        def key(column):
            if column.endswith("s"):
                column = f"rtrim({column})" if spaces else column
                column = f"lower({column})" if case else column
            return column

        return {"ignore_case": case, "ignore_trailing_spaces": spaces}, key

    def source(self):
        pick, spread = self.random, self.random.choice([3, 40, 2000])

        def row():
            number = pick.randint(-spread, spread)
            values = [
                number,
                pick.choice(TEXTS) + pick.choice(["", "", str(pick.randrange(spread))]),
                f"{pick.choice([1960, 2026])}-0{pick.randint(1, 9)}-1{pick.randint(0, 9)}",
                pick.randint(-spread, spread) * pick.choice([1, 10**9]),
                pick.random() * 100,
            ]
            return [None if pick.random() < 0.1 else value for value in values]

        rows = [row() for _ in range(pick.choice([0, 1, 30, 400, 400, 2500]))]
        path = f"in{len(self.components)}.csv"
        with open(self.folder / path, "w", newline="", encoding="utf-8") as file:
            spelt = [[i, s, d, m and Decimal(m).scaleb(-2), f] for i, s, d, m, f in rows]
            csv.writer(file).writerows([list(TYPES), *spelt])
        name = self.add("flat_file_source", path=path, columns=TYPES, empty_rows="keep")
        self.holds(name, f"select {', '.join(f'null as {column}' for column in TYPES)} limit 0")
        self.database.executemany(f"insert into {name} values (?, ?, ?, ?, ?)", rows)

    def filter(self):
        (output, table), test = self.pick(), f"i > {self.random.randint(-3, 3)}"
        name = self.add("filter", input=output, where=test, on_error="ignore")
        self.holds(name, f"select * from {table} where {test} order by rowid")
        self.holds(f"{name}.rest", f"select * from {table} where ({test}) is not 1 order by rowid")

    def both(self, tables):
        parts = [f"select *, {n} * 1e9 + rowid as n from {table}" for n, table in enumerate(tables)]
        return f"({' union all '.join(parts)})"

    def union_all(self):
        outputs, tables = zip(self.pick(), self.pick())
        name = self.add("union_all", inputs=outputs)
        self.holds(name, f"select {ALL} from {self.both(tables)} order by n")

    def order(self):
        (rule, key), columns = self.rule(), self.keys()
        ways = [self.random.choice(["", " desc"]) for _ in columns]
        by = [column + way for column, way in zip(columns, ways)]
        order = ", ".join(key(column) + way for column, way in zip(columns, ways))
        keys = {"by": by, "max_memory": "${{ memory }}", **rule}
        return keys, order, ", ".join(map(key, columns))

    def sort(self):
        (output, table), (keys, order, group) = self.pick(), self.order()
        distinct = self.random.random() < 0.3
        firsts = f"where rowid in (select min(rowid) from {table} group by {group})" * distinct
        name = self.add("sort", input=output, distinct=distinct, **keys)
        self.holds(name, f"select * from {table} {firsts} order by {order}, rowid")

    def merge(self):
        (outputs, tables), (keys, order, _) = zip(self.pick(), self.pick()), self.order()
        inputs = [self.add("sort", input=output, **keys) for output in outputs]
        name = self.add("merge", inputs=inputs, **keys)
        self.holds(name, f"select {ALL} from {self.both(tables)} order by {order}, n")

    def aggregate(self):
        (output, table), (rule, key), group = self.pick(), self.rule(), self.keys(least=0)
        choices = {
            "i": ["count()", "count(s)", "count_distinct(s)", "count_distinct(d)", "sum(i)"],
            "s": ["min(s)", "max(s)", "first(s)", "last(s)"],
            "d": ["min(d)", "max(d)", "last(d)"],
            "m": ["sum(m)", "min(m)", "max(m)"],
            "f": ["sum(f)", "avg(f)", "max(f)", "first(f)"],
        }
        columns = {name: self.random.choice(choices[name]) for name in TYPES if name not in group}

        def in_sql(name):
            function, _, column = columns.get(name, f"first({name})").rstrip(")").partition("(")
            place = "printf('%09d', rowid)"
            if function == "count_distinct":
                return f"count(distinct {key(column)})"
            if function in ("first", "last"):
                chooser = "min" if function == "first" else "max"
                row = f"{chooser}(case when {column} is not null then rowid end)"
            elif column == "s" and function != "count":
                # Of texts that compare equal, the first stands for them.
                place = place if function == "min" else "printf('%09d', 1e8 - rowid)"
                order = f"hex({key(column)}) || case when s is not null then ' ' end || {place}"
                row = f"cast(substr({function}({order}), -9) as integer)"
                row = row if function == "min" else f"100000000 - {row}"
            else:
                return f"{function}({column})"
            rows.add(name)
            return row

        rows, keys = set(), ", ".join(map(key, group))
        inner = ", ".join(f"{in_sql(name)} as {name}" for name in TYPES)
        outer = ", ".join(
            f"(select t.{name} from {table} t where t.rowid = g.{name}) as {name}"
            if name in rows
            else name
            for name in TYPES
        )
        rank = f"row_number() over (order by {keys or 1}) as n"
        groups = f"select {inner}, {rank} from {table} {f'group by {keys}' if group else ''}"
        rule |= {"group_by": group} if group else {}
        self.add("aggregate", input=output, columns=columns, max_memory="${{ memory }}", **rule)
        name = self.add("select", columns=list(TYPES))
        self.holds(name, f"select {outer} from ({groups}) g order by n")

    def pairing(self):
        """Return the settings, the test in SQL, and the column that the right side gives."""
        (rule, key), columns, nulls = self.rule(), self.keys(), self.random.random() < 0.3
        tests = [f"{key(f'l.{c}')} {'is' if nulls else '='} {key(f'r.{c}')}" for c in columns]
        given = self.random.choice([column for column in TYPES if column not in columns])
        keys = {"keys": columns, "add": {"given": given}, "match_nulls": nulls, **rule}
        return keys, " and ".join(tests), given, key

    def put_back(self, name, given):
        columns = {column: "given" if column == given else column for column in TYPES}
        return self.add("select", input=name, columns=columns)

    def index(self, table, keys, key):
        name = f"by{len(self.components)}_{self.random.getrandbits(30)}"
        self.database.execute(f"create index {name} on {table} ({', '.join(map(key, keys))})")

    def merge_join(self):
        was_read = set(self.read)
        (left, ours), (right, theirs) = self.pick(), self.pick()
        keys, test, given, key = self.pairing()
        self.index(theirs, keys["keys"], key)
        kind = self.random.choice(["inner", "left", "full"])
        cells = [
            f"coalesce(l.{c}, r.{c})" if c in keys["keys"] else f"{'r' if c == given else 'l'}.{c}"
            for c in TYPES
        ]
        columns = ", ".join(f"{cell} as {name}" for cell, name in zip(cells, TYPES))
        pairs = f"select {columns}, l.rowid ln, r.rowid rn from {ours} l {kind} join {theirs} r"
        pairs = f"{pairs} on {test} limit {MOST_ROWS}"
        if self.database.execute(f"select count(*) from ({pairs})").fetchone()[0] == MOST_ROWS:
            self.read = was_read
            return
        name = self.add(
            "merge_join", left=left, right=right, kind=kind, max_memory="${{ memory }}", **keys
        )
        order = f"{', '.join(map(key, keys['keys']))}, ln is null, ln, rn"
        self.holds(self.put_back(name, given), f"select {ALL} from ({pairs}) order by {order}")

    def lookup(self):
        (rows, ours), (reference, theirs) = self.pick(), self.pick()
        keys, test, given, key = self.pairing()
        self.index(theirs, keys["keys"], key)
        policy = self.random.choice(["ignore", "redirect"])
        keys |= {"on_no_match": policy, "on_duplicate": "first"}
        name = self.add("lookup", input=rows, reference=reference, **keys)
        found = f"(select r.{given} from {theirs} r where {test} order by r.rowid)"
        columns = ", ".join(f"{found} as {c}" if c == given else c for c in TYPES)
        matches = f"exists {found}" if policy == "redirect" else "1"
        query = f"from {ours} l where {matches} order by rowid"
        self.holds(self.put_back(name, given), f"select {columns} {query}")
        if policy == "redirect":
            query = query.replace("where exists", "where not exists")
            self.holds(f"{name}.no_match", f"select * {query}")

    def run(self, threads, batch_rows, memory):
        """Return each destination's bytes."""
        task = {"name": "flow", "type": "data_flow", "components": self.components}
        package = {"weir": 1, "parameters": {"memory": {"default": memory}}, "tasks": [task]}
        (self.folder / "flow.yaml").write_text(json.dumps(package))
        environment = {"WEIR_HOME": str(self.folder / "state"), "WEIR_BATCH_ROWS": str(batch_rows)}
        command = [WEIR, "run", "flow.yaml", "--quiet", "--threads", str(threads)]
        subprocess.run(command, cwd=self.folder, env=os.environ | environment, check=True)
        files = {output: self.folder / "out" / f"{output}.csv" for output in self.ends}
        results = {output: path.read_bytes() for output, path in files.items()}
        for path in files.values():
            path.unlink()
        return results


def rows_in(data):
    readers = [int, str, str, lambda text: int(Decimal(text).scaleb(2)), float]
    rows = list(csv.reader(data.decode().splitlines()))[1:]
    return [[read(cell) if cell else None for read, cell in zip(readers, row)] for row in rows]


class RandomFlows(unittest.TestCase):
    def test_agree_with_sqlite_and_with_themselves(self):
        rows_compared = 0
        for seed in SEEDS:
            with self.subTest(seed=seed), tempfile.TemporaryDirectory() as folder:
                flow = Flow(seed, Path(folder))
                first, *others = [flow.run(*way) for way in WAYS]
                for other in others:
                    self.assertTrue(other == first, "the bytes depend on how it is run")
                for output, data in first.items():
                    query = f"select * from {flow.tables[output]} order by rowid"
                    expected, found = flow.database.execute(query).fetchall(), rows_in(data)
                    self.assertEqual(len(found), len(expected), output)
                    for ours, theirs in zip(found, expected):
                        self.assertEqual(ours[:4], list(theirs[:4]), output)
                        self.assertAlmostEqual(ours[4], theirs[4], delta=1e-3, msg=output)
                    rows_compared += len(found)
        self.assertGreater(rows_compared, 100 * len(SEEDS))


if __name__ == "__main__":
    unittest.main()
