"""Plugins built for the kept ABI headers load, and those that cannot say why."""

import os
import shutil
import subprocess
from pathlib import Path

import layout
from recorded import PROGRAM, ROOT, Case

FIXTURES = Path(PROGRAM).parents[1] / "tests/fixtures"
KEPT = ROOT / "tests/sdk/abi1"
FLOW = """
weir: 1
tasks:
  - name: flow
    type: data_flow
    components:
      - {name: count, type: generator_source, rows: 3}
      - {name: pass, type: pass_on}
      - {name: write, type: flat_file_destination, path: out.csv, if_exists: overwrite}
"""


class Layout(Case):
    def after(self, header, old, new):
        shutil.copytree(KEPT, self.folder, dirs_exist_ok=True)
        text = self.read(f"weir/abi/{header}")
        self.assertIn(old, text)
        self.write(f"weir/abi/{header}", text.replace(old, new, 1))
        return layout.breaks(KEPT, self.folder)

    def test_the_headers_break_nothing(self):
        self.assertEqual(layout.breaks(KEPT, ROOT / "sdk/include"), [])

    def test_no_member_could_be_added_without_changing_a_size(self):
        structs = layout.declarations(ROOT / "sdk/include")
        sized = {name: text for name, text in structs.items() if "{ size uint64;" in text}
        self.assertIn("weir_transaction", sized)
        self.assertEqual([name for name, text in sized.items() if "_pad " in text], [])

    def test_a_table_may_grow_at_its_end(self):
        end = "} weir_task_table;"
        self.assertEqual(self.after("plugin.h", end, "void (*more)(void);" + end), [])

    def test_each_kind_of_break_is_found(self):
        for name, *change in [
            ("weir_task_table", "plugin.h", "  weir_status (*run)", "int a; weir_status (*run)"),
            ("weir_sql_table", "sql.h", "uint64_t max_rows", "uint32_t max_rows"),
            ("weir_extension", "plugin.h", "void (*destroy)(void* instance);", ""),
            ("weir_property", "plugin.h", "holds;\n  uint32_t shapes", "shapes;\n  uint32_t holds"),
            ("weir_field", "data.h", "} weir_field;", "int more; } weir_field;"),
            ("weir_entry", "plugin.h", "weir_entry(const weir_host* host", "weir_entry(int a"),
            ("WEIR_UUID", "data.h", "WEIR_UUID = 18", "WEIR_UUID = 22"),
            ("WEIR_SQL_TABLE", "sql.h", '"weir.sql/1"', '"weir.sql/2"'),
        ]:
            self.assertIn(name, self.after(*change))


class Loading(Case):
    def install(self, *files):
        self.environment["WEIR_PLUGIN_PATH"] = str(self.folder)
        for file in files:
            shutil.copy(FIXTURES / file, self.folder)
        self.write("greet.yaml", "{weir: 1, tasks: [{name: hi, type: greet}]}")

    def test_shorter_and_longer_structs_work(self):
        self.write("example.yaml", FLOW)
        for name in "shorter", "longer":
            self.environment["WEIR_PLUGIN_PATH"] = str(FIXTURES / name)
            self.weir("run", "example.yaml")
            self.assertEqual(self.read("out.csv"), "n\n1\n2\n3\n")
            (self.folder / "out.csv").unlink()
            self.weir("plugin", "check", str(FIXTURES / name / f"{name}.so"))

    def test_the_kept_table_of_every_kind_is_enough(self):
        self.install("every_kind/every_kind.so")
        self.assertRegex(self.weir("plugins"), "connector +kept")

    def test_a_later_build_stands_in_for_an_earlier(self):
        self.install("good/hello.so", "good/hello.manifest")
        self.environment["WEIR_PLUGIN_PATH"] = f"{FIXTURES}/good:{self.folder}"
        self.weir("run", "greet.yaml")
        listed = self.weir("plugins")
        self.assertEqual(
            (listed.count("hello.so"), listed.count(f"{self.folder}/hello.so")), (1, 1)
        )

    def test_a_manifest_that_lists_too_much(self):
        self.install("good/hello.so", "good/hello.manifest")
        self.write("hello.manifest", self.read("hello.manifest") + "provides task wave\n")
        self.refuses("its manifest lists other types than it has", "run", "greet.yaml")
        self.refuses("hello.manifest", "plugins")

    def test_a_manifest_that_is_older_and_lists_too_little(self):
        self.install("good/hello.so")
        self.write("hello.manifest", "weir-manifest 1\nabi 1\nprovides task wave\n")
        os.utime(self.folder / "hello.manifest", (0, 0))
        self.refuses("its manifest lists other types than it has", "run", "greet.yaml")

    def test_a_missing_dependency(self):
        self.install("good/hello.manifest")
        for options in ["-olibgone.so"], ["-ohello.so", "-Wl,--no-as-needed", "-L.", "-lgone"]:
            command = ["gcc", "-shared", "-xc", os.devnull, *options]
            subprocess.run(command, cwd=self.folder, check=True)
        (self.folder / "libgone.so").unlink()
        self.refuses("libgone.so: cannot open shared object file", "run", "greet.yaml")
        self.assertIn("install what it needs", self.log)
