"""weir run --profile accounts for every task and component, and changes nothing."""

import json
import re

from recorded import Case

PACKAGE = """
weir: 1
connections: {db: {type: sqlite, path: data.db}}
tasks:
  - name: each
    type: foreach
    items: [a, b]
    as: item
    tasks:
      - name: 'lo"ad'
        type: data_flow
        components:
          - {name: read, type: flat_file_source, path: in.csv, columns: {n: int32}}
          - {name: odd, type: filter, where: n % 2 == 1}
          - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
  - {name: last, type: execute_process, command: [%s]}
"""
ROWS = 100_000


class Profile(Case):
    def setUp(self):
        super().setUp()
        self.write("in.csv", "n\n" + "".join(f"{n}\n" for n in range(ROWS)))
        self.use("'true'")

    def use(self, command):
        self.write("p.yaml", PACKAGE.replace("%s", command))

    def line(self, name):
        return re.search(rf"^ *{re.escape(name)} +(.*)$", self.log, re.M)[1].split()

    def test_runs_and_rows_are_summed_over_passes(self):
        summary = self.weir("run", "--profile", "p.yaml", "--quiet", "--json")
        self.assertEqual(json.loads(summary)["status"], "succeeded")
        self.assertEqual(
            [self.line(name)[0] for name in ("each", 'lo"ad', "last")], ["1", "2", "1"]
        )
        rows = [int(self.line(f": {name}")[2]) for name in ("read", "odd", "write")]
        self.assertEqual(rows, [2 * ROWS, 2 * ROWS, ROWS])
        self.assertEqual(len(self.read("out.csv").split()), 1 + ROWS // 2)

    def test_the_bottleneck_is_the_line_with_most_work(self):
        self.weir("run", "p.yaml", "--profile", "--quiet")
        shares = [int(share) for share in re.findall(r" (\d+)% ", self.log.split("Bottleneck")[0])]
        self.assertAlmostEqual(sum(shares), 100, delta=len(shares))
        self.assertRegex(self.log, rf"Bottleneck: (each/lo\"ad|last)\S*, with {max(shares)}% ")

    def test_a_task_with_a_handler_still_has_work_of_its_own(self):
        self.use("'true'], handlers: {after: [{name: tell, type: log, message: hi}]}, after: [each")
        self.weir("run", "p.yaml", "--profile")
        self.assertRegex(self.line("last")[2], r"^\d+%$")

    def test_called_packages_with_a_task_of_one_name_share_a_line(self):
        self.write("a.yaml", self.read("p.yaml"))
        self.write("b.yaml", self.read("p.yaml"))
        call = {"name": "call", "type": "execute_package", "package": "${{ file }}"}
        loop = {"name": "both", "type": "foreach", "items": ["a.yaml", "b.yaml"], "as": "file"}
        loop["delay_validation"] = True
        self.write("p.yaml", json.dumps({"weir": 1, "tasks": [loop | {"tasks": [call]}]}))
        self.weir("run", "p.yaml", "--profile", "--quiet")
        self.assertEqual(len(re.findall("^ *: odd", self.log, re.M)), 1)
        self.assertEqual((self.line('lo"ad')[0], int(self.line(": odd")[2])), ("4", 4 * ROWS))

    def test_the_spans_of_each_thread_nest(self):
        self.weir("run", "p.yaml", "--profile-trace", "trace.json", "--threads", "3")
        spans = [event for event in json.loads(self.read("trace.json")) if event["ph"] == "X"]
        self.assertLessEqual({"package", 'each/lo"ad', "odd: process"}, {s["name"] for s in spans})
        ends = {}
        for span in sorted(spans, key=lambda span: (span["ts"], -span["dur"])):
            around = [end for end in ends.get(span["tid"], []) if end > span["ts"]]
            self.assertLessEqual(span["ts"] + span["dur"], min(around, default=float("inf")))
            ends[span["tid"]] = [*around, span["ts"] + span["dur"]]

    def test_a_failed_run_is_profiled_too(self):
        self.use("'false'")
        self.weir("run", "p.yaml", "--profile", code=1)
        self.assertEqual(self.line("last")[0], "1")

    def test_a_trace_replaces_no_file(self):
        self.refuses("exists already", "run", "p.yaml", "--profile-trace", "in.csv")
        self.assertFalse((self.folder / "out.csv").exists())
        self.assertTrue(self.read("in.csv").startswith("n\n0\n"))

    def test_only_the_newest_traces_are_kept(self):
        for _ in range(11):
            self.weir("run", "p.yaml", "--profile")
        kept = [str(path) for path in (self.home / "traces").iterdir()]
        self.assertEqual(len(kept), 10)
        self.assertIn(re.search(r"^Trace: (.*)", self.log, re.M)[1], kept)
