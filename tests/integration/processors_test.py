"""A flow gives the same bytes whichever instructions the processor has. QEMU plays older ones."""

import csv
import platform
import subprocess
import unittest
from random import Random

from recorded import PROGRAM, Case

PACKAGE = """
weir: 1
tasks:
  - name: flow
    type: data_flow
    components:
      - name: read
        type: flat_file_source
        path: in.csv
        on_error: redirect
        columns: {n: int64, x: float64, amount: "decimal(12,2)", at: timestamp, text: string}
      - {name: some, type: filter, where: n % 3 != 0}
      - {name: order, type: sort, by: [text, n]}
      - {name: good, type: flat_file_destination, path: good.csv, if_exists: overwrite}
      - {name: bad, type: flat_file_destination, input: read.error,
         path: bad.csv, if_exists: overwrite}
"""


def make_row(random):
    day = f"{random.randint(1, 9999):04}-{random.randint(1, 12):02}-{random.randint(1, 31):02}"
    return [
        random.getrandbits(random.randint(1, 63)),
        random.uniform(-1, 1) * 10 ** random.randint(-8, 17),
        f"{random.randint(-10**6, 10**6)}.{random.randint(0, 99):02}",
        f"{day} 23:59:{random.randint(0, 59):02}",
        "".join(random.choices('ab \0\1,"\né', k=random.choice([0, 3, 12, 13, 70]))),
    ]


@unittest.skipUnless(platform.machine() == "x86_64", "only x86-64 has several versions")
class Processors(Case):
    def outputs(self, *emulator):
        command = [*emulator, PROGRAM, "run", "p.yaml", "--quiet"]
        subprocess.run(command, cwd=self.folder, env=self.environment, check=True)
        return self.read("good.csv"), self.read("bad.csv")

    def test_each_gives_the_same_files(self):
        random = Random(1)
        with (self.folder / "in.csv").open("w", newline="") as file:
            rows = [make_row(random) for _ in range(10_000)]
            csv.writer(file).writerows([["n", "x", "amount", "at", "text"], *rows])
        self.write("p.yaml", PACKAGE)
        native = self.outputs()
        with (self.folder / "good.csv").open(newline="") as file:
            keys = [(row["text"], int(row["n"])) for row in csv.DictReader(file)]
        self.assertGreater(len(keys), 6000)
        self.assertEqual(keys, sorted(keys))
        for processor in "qemu64", "core2duo", "max":
            self.assertEqual(self.outputs("qemu-x86_64", "-cpu", processor), native, processor)
