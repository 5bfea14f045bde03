"""The script task and component. WEIR_TEST_ARROW may name a folder that has Polars in it."""

import json
import os
import unittest

from flows import VALUES, Flows

DATABASE = {"connections": {"db": {"type": "sqlite", "path": "a.db"}}}
COUNT = {"type": "generator_source", "rows": 3}
OUT = {"type": "json_destination", "path": "out.jsonl", "if_exists": "overwrite"}


class Scripts(Flows):
    def script(self, text, code=0, package=(), **keys):
        self.task({"type": "script", "code": text} | keys, code, **dict(package))

    def through(self, text, code=0, **keys):
        bad = OUT | {"path": "bad.jsonl", "input": "c1.error"}
        self.flow(COUNT, {"type": "script", "code": text} | keys, OUT, bad, code=code)
        return [] if code else [list(row.values()) for row in self.lines("out.jsonl")]

    def keeps_every_type(self, text, kinds):
        """A script that changes nothing must give back what it was given."""
        values = {kind: VALUES[kind] for kind in kinds}
        columns = {f"c{number}": kind for number, kind in enumerate(values)}
        rows = [
            dict.fromkeys(columns)
            | {
                name: values[kind][row]
                for name, kind in columns.items()
                if row < len(values[kind])
            }
            for row in range(10)
        ]
        self.write("in.jsonl", "\n".join(map(json.dumps, rows)))
        source = {"type": "json_source", "path": "in.jsonl", "columns": columns}
        self.flow(source, OUT | {"path": "plain.jsonl"})
        self.flow(source, {"type": "script", "code": text, "columns": columns}, OUT)
        self.assertEqual(self.read("out.jsonl"), self.read("plain.jsonl"))


class Task(Scripts):
    def test_variables_and_the_log(self):
        variables = {"n": 2, "text": "'); import x #", "day": {"type": "date"}}
        say = [{"name": "say", "type": "log", "message": "${{ n }} ${{ day }}"}]
        self.script(
            "import datetime, sqlite3\nn *= 21\nprint(text, 1)\n"
            "warn('odd')\nday = datetime.date(2026, 3, 2)",
            package={"variables": variables, "then": say},
            inputs={"n": "n", "text": "text"},
            outputs=["n", "day"],
        )
        for words in "'); import x # 1", "warning", "42 2026-03-02":
            self.assertIn(words, self.log)
        self.script("n = 0.5", 1, {"variables": variables}, outputs="n")
        self.script("m = 1", 1, {"variables": variables}, outputs="n")

    def test_an_error_shows_its_line(self):
        self.script("a = 1\nb = (", 2)
        self.assertIn("SyntaxError: '(' was never closed, at line 2 of the script: b = (", self.log)
        self.write("s.py", "import json\ndef f():\n    json.loads('{')\nf()")
        self.task({"type": "script", "file": "s.py"}, 1)
        self.assertIn("at line 3 of the script: json.loads('{')", self.log)
        self.script("exit(0)")
        self.script("exit(4)", 1)

    def test_sql_is_part_of_the_transaction(self):
        self.script("sql('create table t (a text unique)')", package=DATABASE, connection="db")
        insert = """sql("insert into t values (? || '?') -- ?", "'); --")\n"""
        fail = {
            "transaction": "required",
            "then": [{"name": "no", "type": "assert", "that": "1 == 2"}],
        }
        self.script(insert, 1, DATABASE | fail, connection="db")
        self.script(insert + "1 / 0", 1, DATABASE, connection="db")
        self.script(f"{insert}try: {insert}except Exception: pass", 1, DATABASE, connection="db")
        self.assertIn("cannot go on after its SQL has failed", self.log)
        self.script(insert + "print(sql('select a from t'))", package=DATABASE, connection="db")
        self.assertIn("""[{'a': "'); --?"}]""", self.log)

    def test_a_loop_is_interrupted(self):
        self.script("while True:\n try: pass\n except Exception: pass", 1, timeout="1s")
        self.assertIn("timed out", self.log)
        inner = "while True:\n try:\n  while True:\n   try: sum(range(1000))\n   except: pass\n"
        self.script(inner + " except: pass", 1, timeout="1s")
        self.assertIn("timed out", self.log)

    def test_print_writes_to_a_file(self):
        self.script("with open('n.txt', 'w') as f: print('count', 5, sep='=', end=';', file=f)")
        self.assertEqual(self.read("n.txt"), "count=5;")

    def test_secrets_are_masked_however_they_are_printed(self):
        secret = {"type": "string", "sensitive": True, "default": "swordfish"}
        self.script(
            "import logging, pprint, sys\npprint.pprint({'pretty': p})\n"
            "logging.warning('login %s', p)\nsys.stdout.write('last ' + p)\n"
            "for part in 'parts ', p[:4], p[4:], '\\n': sys.stderr.write(part)",
            package={"parameters": {"password": secret}},
            inputs={"p": "password"},
        )
        self.assertNotIn("swor", self.log)
        for words in "pretty", "login", "last", "parts":
            self.assertIn(words, self.log)

    def test_passes_in_parallel_keep_their_own_names(self):
        script = {
            "name": "s",
            "type": "script",
            "inputs": {"n": "n"},
            "code": "import time\nmine = n\ntime.sleep(0.01)\nassert mine == n\nprint(f'<{n}>')",
        }
        self.task(
            {
                "type": "foreach",
                "items": list(range(20)),
                "as": "n",
                "parallel": 4,
                "delay_validation": True,
                "tasks": [script],
            }
        )
        self.assertEqual([self.log.count(f"<{n}>") for n in range(20)], [1] * 20)


class Rows(Scripts):
    def test_a_row_is_changed_or_gives_several(self):
        text = (
            "total = 0\ndef each_row(row):\n global total\n total += row['n']\n row['sum'] = total"
        )
        self.assertEqual(self.through(text, columns={"sum": "int8"}), [[1, 1], [2, 3], [3, 6]])
        text = "def each_row(row):\n for i in range(1, row['n']): yield {'i': i}"
        self.assertEqual(
            self.through(text, columns={"i": "string"}), [[2, "1"], [3, "1"], [3, "2"]]
        )

    def test_a_bad_row(self):
        text = "def each_row(row):\n"
        text += " return {'x': [1 / 1, [], 0][row['n'] - 1] or 1 // (3 - row['n']) * 300}"
        self.through(text, 1, columns={"x": "int8"})
        self.assertEqual(self.through(text, columns={"x": "int8"}, on_error="redirect"), [[1, 1]])
        messages = [row["error_message"] for row in self.lines("bad.jsonl")]
        self.assertRegex(" ".join(messages), "'300' is not a valid int8.*ZeroDivisionError.*line 2")
        self.through("def each_row(row): pass", 1, columns={"x": "int8"})
        self.assertIn("each_row gave no value for 'x'", self.log)

    def test_every_type(self):
        self.keeps_every_type("def each_row(row): pass", VALUES)

    def test_what_it_returns_counts_without_columns(self):
        keep = "def keep(row):\n if row['n'] != 2: yield row\n"
        self.assertEqual(self.through(keep + "def each_row(row): return keep(row)"), [[1], [3]])
        text = "def each_row(row): return [row] * (row['n'] - 1)"
        self.assertEqual(self.through(text), [[2], [3], [3]])
        self.assertEqual(self.through("def each_row(row): return row"), [[1], [2], [3]])

    def test_a_result_that_would_be_lost_is_an_error(self):
        for text, words in {
            "def each_row(row): return False": "returned a bool",
            "async def each_row(row): pass": "returned a coroutine",
            "def each_row(row): return [1]": "give a dict",
            "def each_row(row): row['n'] = 0": "'n', which is not in 'columns'",
            "def each_row(row): return {'m': 0}": "'m', which is not in 'columns'",
            "def each_batch(batch): return []": "no 'columns'",
        }.items():
            self.through(text, 1, on_error="redirect")
            self.assertIn(words, self.log)

    def test_a_value_is_stored_as_what_it_is(self):
        text = "import enum\nclass C(str, enum.Enum): A = 'a'\n"
        text += "def each_row(row): row['v'] = [C.A, b'b', 'c'][row['n'] - 1]"
        rows = self.through(text, columns={"v": "string"}, on_error="redirect")
        self.assertEqual(rows, [[1, "a"], [3, "c"]])
        self.through("def each_row(row): row['v'] = 'cafe'", 1, columns={"v": "bytes"})
        self.assertIn("encode()", self.log)

    def test_a_row_that_has_written_is_not_redirected(self):
        self.script("sql('create table t (n)')", package=DATABASE, connection="db")
        for statement, code in ("insert into t values (?)", 1), ("select ?", 0):
            text = f"def each_row(row):\n sql('{statement}', row['n'])\n 1 / (row['n'] - 2)"
            script = {"type": "script", "code": text, "connection": "db", "on_error": "redirect"}
            parts = COUNT, script, OUT, OUT | {"path": "bad.jsonl", "input": "c1.error"}
            named = [{"name": f"c{number}", **keys} for number, keys in enumerate(parts)]
            self.task({"type": "data_flow", "components": named}, code, **DATABASE)
            self.assertEqual("cannot be redirected" in self.log, code == 1)
        self.assertEqual([row["n"] for row in self.lines("bad.jsonl")], [2])
        self.script("assert sql('select n from t') == []", package=DATABASE, connection="db")


class Batches(Scripts):
    def test_every_type(self):
        self.keeps_every_type("def each_batch(batch): return batch", VALUES)


@unittest.skipUnless("WEIR_TEST_ARROW" in os.environ, "./dev test arrow installs it")
class Polars(Scripts):
    def setUp(self):
        super().setUp()
        prefix = os.environ["WEIR_TEST_ARROW"]
        self.environment["PYTHONPATH"] = f"{prefix}/lib/python3.11/site-packages"

    def test_every_type(self):
        self.keeps_every_type(
            "import polars\ndef each_batch(batch): return polars.DataFrame(batch)",
            [kind for kind in VALUES if kind != "uuid"],
        )

    def test_columns_are_converted_and_batches_may_be_kept(self):
        self.environment["WEIR_BATCH_ROWS"] = "1"
        text = """import polars as pl
kept = []
def each_batch(batch):
    kept.append(pl.DataFrame(batch))
    return pl.concat(kept).select(sum=pl.col("n").cum_sum()).tail(1)"""
        self.assertEqual(self.through(text, columns={"sum": "int8"}), [[1, 1], [2, 3], [3, 6]])
        self.through(text.replace(".tail(1)", ""), 1, columns={"sum": "int8"})
        self.assertIn("was given 1 rows, and returned 2", self.log)
