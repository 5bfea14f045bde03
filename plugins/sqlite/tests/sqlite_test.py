"""What a commit in SQLite needs, beyond the conformance suite."""

import os
import re
import subprocess
import tempfile

from harness import PROGRAM, Case, destination, flow, move_input, transaction


class Commits(Case):
    def environment(self):
        return {"connections": {"db": {"type": "sqlite", "path": "store.db"}}}

    def test_a_file_is_flushed_on_another_file_system_before_its_source_goes(self):
        far = self.enterContext(tempfile.TemporaryDirectory(dir="/dev/shm"))
        if os.stat(far).st_dev == self.folder.stat().st_dev:
            self.skipTest("there is no second file system")
        load = flow(self.from_file({"v": "int32"}, [1]), destination(create=True))
        name = load["components"][0]["path"]
        check = self.start(transaction(load, move_input(load, far + "/")), command="validate")
        self.finish(check)
        subprocess.run(
            ["strace", "-fy", "-o", "trace", "-e", "trace=fdatasync,renameat2,unlink"]
            + [PROGRAM, "run", check.args[-1]],
            cwd=self.folder,
            # The leak check cannot run under strace.
            env=os.environ | {"WEIR_HOME": "home", "ASAN_OPTIONS": "detect_leaks=0"},
            capture_output=True,
            check=True,
        )
        steps = [
            rf"fdatasync\(\d+<(?P<copy>{far}/\.weir/[^>]+)>",
            rf'renameat2[^\n]*"(?P=copy)"[^\n]*"{far}/{name}"',
            rf"fdatasync\(\d+<{far}>",
            rf'renameat2[^\n]*/{name}"[^\n]*"(?P<parked>[^"]+/\.weir/[^"]+)"',
            r'unlink\("[^"]+/store\.db-journal"',
            r'unlink\("(?P=parked)"',
        ]
        self.assertRegex((self.folder / "trace").read_text(), re.compile(".*".join(steps), re.S))
