"""Each promise about data taps, through the options of weir run and through the catalog."""

import os
import re

from recorded import Case

LOOP = """
weir: 1
parameters: {passes: {type: int32, default: 1}, at_once: {type: int32, default: 1}}
connections: {db: {type: sqlite, path: a.db}}
tasks:
  - name: each
    type: foreach
    items: [1, 2, 3]
    as: pass
    parallel: ${{ at_once }}
    tasks:
      - name: load
        type: data_flow
        if: pass <= passes
        delay_validation: true
        components:
          - {name: count, type: generator_source, rows: 2, start: "${{ pass * 10 }}"}
          - {name: more, type: derived_column, columns: {text: '"a,b"', none: NULL(DT_I4)}}
          - {name: large, type: filter, where: n > 99}
          - {name: write, type: db_destination, input: large.rest, connection: db, table: t,
             create: true, columns: n}
          - {name: sink, type: flat_file_destination, input: large, path: out, if_exists: append}
"""
LOAD = "each/load"


class Promises:
    """`tapped` runs package.yaml with taps, each a task, an output and a file."""

    def setUp(self):
        super().setUp()
        self.write("package.yaml", LOOP)

    def numbers(self, name="t.csv"):
        return self.read(name).split()[1:]

    def test_every_column_goes_to_the_file_for_one_execution(self):
        self.tapped((LOAD, "more", "t.csv"))
        self.weir("run", "package.yaml")
        self.assertEqual(self.read("t.csv"), 'n,text,none\n10,"a,b",\n11,"a,b",\n')
        self.assertEqual([path.name for path in self.folder.glob("*.csv")], ["t.csv"])
        self.assertEqual(self.read("package.yaml"), LOOP)

    def test_the_file_is_made_when_no_row_passes(self):
        for passes in "1", "0":
            self.tapped((LOAD, "large", f"{passes}.csv"), passes=passes)
            self.assertEqual(self.read(f"{passes}.csv"), "n,text,none\n")

    def test_no_file_is_replaced(self):
        self.write("Failed.csv", "mine")
        self.tapped((LOAD, "count", "Failed.csv"), (LOAD, "large", "Failed.csv"))
        self.assertEqual(self.read("Failed.csv"), "mine")
        self.assertEqual(self.numbers("Failed.1.csv"), ["10", "11"])
        self.assertEqual(self.numbers("Failed.2.csv"), [])

    def test_it_goes_to_the_tap_folder(self):
        self.tapped((LOAD, "count", "t.csv"), folder="taps/today")
        self.assertEqual(self.numbers("taps/today/t.csv"), ["10", "11"])

    def test_passes_share_the_file_and_the_limit(self):
        self.tapped((LOAD, "count", "t.csv"), passes="3", limit="5")
        self.assertEqual(self.numbers(), ["10", "11", "20", "21", "30"])

    def test_parallel_passes_too(self):
        self.tapped((LOAD, "count", "t.csv"), passes="3", at_once="3")
        self.assertEqual(sorted(self.numbers()), ["10", "11", "20", "21", "30", "31"])

    def test_a_filter_comes_before_the_limit(self):
        self.tapped((LOAD, "count", "t.csv"), passes="3", limit="2", where="n % 2 == @pass % 2")
        self.assertEqual(self.numbers(), ["11", "20"])

    def test_it_survives_a_rollback(self):
        failing = "  - {name: fail, type: assert, that: passes < 0}\ntransaction: required\n"
        self.write("package.yaml", LOOP + failing)
        self.tapped((LOAD, "count", "t.csv"), code=1)
        self.assertEqual(self.numbers(), ["10", "11"])
        self.assertFalse((self.folder / "out").exists())

    def test_a_wrong_one_is_refused_before_the_run(self):
        for tap, keys, words in [
            (("load", "count"), {}, "the data flows are: each/load"),
            ((LOAD, "cont"), {}, "its outputs are: count, more, more.error, large, large.rest"),
            ((LOAD, "count"), {"where": "m > 1"}, "there is no column 'm'"),
            ((LOAD, "count"), {"where": "n + 1"}, "its filter is int64, not bool"),
        ]:
            self.tapped((*tap, "t.csv"), code=2, **keys)
            self.assertIn(words, self.log)
            self.assertEqual(os.listdir(self.folder), ["package.yaml"])

    def test_one_that_the_package_would_load_is_refused(self):
        loop = LOOP.replace("items: [1, 2, 3]", "files: {folder: ., pattern: '*.csv'}")
        loop = loop.replace("pass <= passes", "passes > 0").replace("pass * 10", "1")
        source = "{name: count, type: flat_file_source, path: '*.csv', columns: {n: int64}}"
        for package in loop, re.sub(r"\{name: count.*", source, LOOP):
            self.write("package.yaml", package)
            self.tapped((LOAD, "count", "t.csv"), code=2)
            self.assertIn("for one of its own files", self.log)

    def test_a_secret_is_masked_in_its_value(self):
        secret = """parameters: {key: {sensitive: true, default: 'a"b,c'}, """
        package = LOOP.replace("parameters: {", secret)
        self.write("package.yaml", package.replace('"a,b"', "@key"))
        self.tapped((LOAD, "more", "t.csv"))
        self.assertEqual(self.numbers(), ["10,***,", "11,***,"])

    def test_the_spellings_of_ssis(self):
        self.tapped((r"\Package\each\load", "Paths[large.rest]", "t.csv"))
        self.assertEqual(len(self.numbers()), 2)

    def test_in_a_child_package(self):
        self.write("child.yaml", LOOP)
        for number, child in enumerate(["child.yaml", """'${{ "child" + ".yaml" }}'"""]):
            call = f"name: call, type: execute_package, package: {child}, delay_validation: true"
            self.write("package.yaml", f"weir: 1\ntasks: [{{{call}}}]")
            self.tapped((f"call/{LOAD}", "count", f"{number}.csv"))
            self.assertEqual(self.read(f"{number}.csv"), "n\n10\n11\n")

    def test_it_is_recorded(self):
        self.write("t.csv", "")
        self.tapped((LOAD, "count", "t.csv"), limit="1")
        (tap,) = self.show(self.listed()[0]["execution_id"])["taps"]
        self.assertEqual(tap["file"], str(self.folder / "t.1.csv"))
        self.assertEqual((tap["output"], tap["rows"], tap["max_rows"]), ("count", 1, 1))


def options(**values):
    return [f"--{name.replace('_', '-')}={value}" for name, value in values.items() if value]


class ByOptions(Promises, Case):
    def tapped(self, *taps, code=0, limit=None, where=None, folder=None, **parameters):
        given = [f"--tap={task}:{output}={file}" for task, output, file in taps]
        given += [f"--parameter={name}={value}" for name, value in parameters.items()]
        given += options(tap_max_rows=limit, tap_filter=where, tap_dir=folder)
        self.weir("run", "package.yaml", *given, code=code)


class ByTheCatalog(Promises, Case):
    def tapped(self, *taps, code=0, limit=None, where=None, folder=None, **parameters):
        execution = self.weir("execution", "create", "package.yaml")
        for name, value in parameters.items():
            self.weir("execution", "set", execution, f"{name}={value}")
        for task, output, file in taps:
            given = options(task=task, path=output, file=file, max_rows=limit, filter=where)
            self.weir("execution", "add-tap", execution, *given, code=code if code == 2 else 0)
        if code != 2:
            self.weir("execution", "start", execution, *options(tap_dir=folder), code=code)

    def test_one_is_added_to_a_flow_that_is_running(self):
        endless = LOOP.replace("rows: 2,", "rows: 1000000000000000,").replace("n > 99", "n < 0")
        self.write("package.yaml", endless.replace("large.rest", "large"))
        run = self.start("run", "package.yaml")
        self.wait_until(self.listed)
        execution = self.listed()[0]["execution_id"]

        def rows():
            return self.show(execution)["tasks"][1]["counters"].get("count", 0)

        self.wait_until(rows)
        before = rows()
        given = options(task=LOAD, path="count", file="t.csv", max_rows=3)
        self.weir("execution", "add-tap", execution, *given)
        self.wait_until(lambda: self.show(execution)["taps"][0]["rows"] == 3)
        self.weir("execution", "stop", execution)
        self.finish(run, code=3)
        first = int(self.numbers()[0])
        self.assertGreater(first, before)
        self.assertEqual(self.numbers(), [str(first + i) for i in range(3)])

    def test_one_that_the_package_has_lost_refuses_the_start(self):
        execution = self.weir("execution", "create", "package.yaml")
        self.weir("execution", "add-tap", execution, *options(task=LOAD, path="more", file="t.csv"))
        self.write("package.yaml", LOOP.replace("name: more", "name: other"))
        self.refuses("has no output 'more'", "execution", "start", execution)
        self.assertEqual(self.show(execution)["status"], "created")
