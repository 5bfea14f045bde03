"""What a plugin's author does, with nothing but an installation that has been moved."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
import unittest
from contextlib import closing
from itertools import count
from pathlib import Path

import tutorial
from recorded import ROOT


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        install = ["cmake", "--install", ROOT / "build", "--prefix", scratch / "first"]
        subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
        cls.prefix = (scratch / "first").rename(scratch / "moved élsewhere")

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = os.environ | {
            "PATH": f"{self.prefix}/bin:{Path(shutil.which('cmake')).parent}:/usr/bin:/bin",
            "WEIR_HOME": str(self.folder / ".state"),
            "SHARE": str(self.prefix / "share"),
            "CMAKE_BUILD_PARALLEL_LEVEL": str(os.cpu_count()),
        }

    def shell(self, script, code=0):
        """Return all that it printed."""
        ended = subprocess.run(["bash", "-ec", script], cwd=self.folder, env=self.environment,
                               stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.assertEqual(ended.returncode, code, ended.stdout)
        return ended.stdout

    def build_example(self, name, options=""):
        self.copy_example(name)
        self.shell(f"cmake -B build {options}; cmake --build build")
        self.environment["WEIR_PLUGIN_PATH"] = str(self.folder / "build")

    def copy_example(self, name):
        examples = self.prefix / "share/doc/weir/sdk/examples"
        shutil.copytree(examples / name, self.folder, dirs_exist_ok=True)

    def test_the_tutorial(self):
        self.assertIn("Hello, reader!", self.shell("sudo() { :; }\n" + tutorial.script()))

    def test_each_kind_of_new_project_builds_passes_its_tests_and_runs(self):
        for kind in "task", "component", "connector", "enumerator", "function":
            with self.subTest(kind):
                printed = self.shell(f"""
                    weir plugin new new_{kind} --kind {kind}; cd new_{kind}
                    cmake -B build -DCMAKE_CXX_FLAGS='-Wall -Wextra -Werror'; cmake --build build
                    ctest --test-dir build --output-on-failure
                    WEIR_PLUGIN_PATH=build weir run example.yaml
                    cmake --install build --prefix there; ls there/lib/weir/plugins""")
                self.assertIn("100% tests passed out of 2", printed)
                self.assertIn(f"new_{kind}.manifest\nnew_{kind}.so\n", printed)

    def test_a_name_that_will_not_do_makes_nothing(self):
        (self.folder / "taken").mkdir()
        for name in "My-Task", "../up", "sequence", "functions", "test", "taken":
            self.assertIn("error", self.shell(f"weir plugin new {name}", code=2))
        self.assertEqual([path.name for path in self.folder.rglob("*")], ["taken"])

    def test_the_sdk_is_fetched_from_a_git_url(self):
        shutil.copytree(ROOT / "sdk", self.folder / "upstream/sdk")
        self.shell("""weir plugin new fetched; cd upstream; git init -qb main; git add .
            git -c user.name=test -c user.email=test@localhost commit -qm sdk""")
        project = self.folder / "fetched/CMakeLists.txt"
        fetch = dict(tutorial.blocks())["cmake"]
        project.write_text(project.read_text().replace("find_package", fetch + "find_package"))
        printed = self.shell(f"""cd fetched
            cmake -B build -DWEIR_URL=file://{self.folder}/upstream -DWEIR_TAG=main \
                -DCMAKE_BUILD_TYPE=None
            cmake --build build --target fetched; WEIR_PLUGIN_PATH=build weir run example.yaml""")
        self.assertIn("Built target weir_kit", printed)
        self.assertIn("Hello, reader!", printed)

    def test_a_task_in_c(self):
        self.build_example("c_task")
        self.assertRegex(self.shell("weir plugin check build/pause.so"), "ok +cancel")
        self.assertIn("rested", self.shell("weir run example.yaml"))

    def test_a_task_with_clang_and_libcxx(self):
        self.build_example("libcxx_task", "-DCMAKE_CXX_COMPILER=clang++-22")
        self.assertIn("std::__1::", self.shell("nm -C build/from_roman.so"))
        self.shell("weir plugin check build/from_roman.so")
        self.assertIn("The year is 1994", self.shell("weir run example.yaml"))
        failed = self.shell("weir run example.yaml -p numeral=MOO", code=1)
        self.assertIn("'MOO' is not a Roman numeral", failed)

    def test_a_component_in_rust(self):
        self.copy_example("rust_component")
        self.shell("""cargo build --release --offline
            weir plugin check target/release/libnumber_rows.so
            WEIR_PLUGIN_PATH=target/release weir run example.yaml --threads 4""")
        rows = "".join(f"{number * 10},{number}\n" for number in range(1, 10001))
        self.assertEqual((self.folder / "numbered.csv").read_text(), "n,row_number\n" + rows)

    def test_a_resource_of_its_own_survives_a_kill_at_each_flush_and_rename(self):
        self.build_example("own_resource")
        self.shell("sqlite3 shop.db 'create table orders (item text)'")
        self.assertRegex(self.shell("weir plugin check build/postbox.so"), "ok +rollback")
        kept = set()
        for call in "fsync", "fdatasync", "rename", "unlink":
            for number in count(1):
                before = self.orders()
                printed = self.shell(f"""WEIR_CATALOG=off strace -fo /dev/null \
                    -e inject={call}:signal=KILL:when={number} weir run example.yaml --threads 1 \
                    && echo finished; weir recover example.yaml""")
                self.assertEqual(len(list((self.folder / "queue").glob("[!.]*"))), self.orders())
                for left in "queue/.*-*", ".state/resources/*/*":
                    self.assertEqual(list(self.folder.glob(left)), [])
                if "finished" in printed:
                    break
                kept.add(self.orders() - before)
        self.assertEqual(kept, {0, 1})

    def orders(self):
        with closing(sqlite3.connect(self.folder / "shop.db")) as database:
            return database.execute("select count(*) from orders").fetchone()[0]

    def test_the_man_page_has_every_command(self):
        page = self.shell("MANWIDTH=200 man --warnings weir")
        for words in "weir run", "--run-key", "weir plugin check", "weir execution add-tap":
            self.assertIn(words, page)
        self.assertNotIn("warning:", page)

    def test_bash_and_fish_complete_commands_and_options(self):
        for line, wanted in {"weir plu": "plugin plugins", "weir plugin check a.so --sl": "--slow",
                             "weir run a.yaml --tap-d": "--tap-dir"}.items():
            bash = self.shell(f"""set +e; source "$SHARE/bash-completion/completions/weir"
                COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
                _weir weir "${{COMP_WORDS[-1]}}"; echo "${{COMPREPLY[@]}}" """)
            fish = self.shell(f"""HOME=$PWD fish -c '
                source $SHARE/fish/vendor_completions.d/weir.fish
                complete -C "{line}"' """)
            self.assertEqual((sorted(bash.split()), sorted(fish.split())), (wanted.split(),) * 2)

    def test_zsh_completes_at_its_prompt(self):
        printed = self.shell("""timeout 60 zsh -fc '
            zmodload zsh/zpty; zpty shell zsh -fi
            zpty -w shell "fpath+=(\\$SHARE/zsh/vendor-completions)"
            zpty -w shell "autoload compinit; compinit -uD"
            zpty -wn shell "weir execution add-t\t"
            zpty -r shell seen "*add-tap*"; print -r $seen'""")
        self.assertIn("add-tap", printed)
