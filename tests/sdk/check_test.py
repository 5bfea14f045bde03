"""weir plugin check finds each fault that it looks for, and none in the built-in plugins."""

import re
import shutil
from pathlib import Path

from recorded import PROGRAM, ROOT, Case

BUILD = Path(PROGRAM).parents[1]
FIXTURES = BUILD / "tests/fixtures"
NOTE = "{weir: 1, tasks: [{name: note, type: note, path: note.txt, waits: false}]}"
# These need servers, and have suites of their own.
SERVED = {"adbc", "duckdb", "http", "mysql", "odbc", "postgres", "send_mail", "transfer"}
FAULTS = {
    "entry_crashes": ("loading", "it crashed"),
    "entry_exits": ("loading", "it ended the process"),
    "entry_needs_host": ("loading", "its entry point failed"),
    "newer_abi": ("loading", "ABI version 2"),
    "no_type": ("loading", "it declares no type"),
    "short_table": ("tables", "weir.task/1 lacks function 1"),
    "null_function": ("tables", "weir.task/1 lacks function 1"),
    "no_table": ("tables", "does not offer weir.task/1"),
    "any_table": ("tables", "an id that it cannot know"),
    "short_extension": ("tables", "its declaration is incomplete"),
    "taken_type": ("tables", "provide the task 'sequence'"),
    "no_version": ("declaration", "a name and a version"),
    "bad_name": ("declaration", "small letters"),
    "type_twice": ("declaration", "declared twice"),
    "no_summary": ("declaration", "has no summary"),
    "two_phases": ("declaration", "two phases"),
    "no_description": ("declaration", "has no description"),
    "host_key": ("declaration", "'retry' of 'note' has a name that is taken"),
    "setting_twice": ("declaration", "'path' of 'note' has a name that is taken"),
    "bad_default": ("declaration", "not among its choices"),
    "required_default": ("declaration", "is required, and has a default"),
    "validation_writes": ("validation", "'note.txt' was made"),
    "validation_crashes": ("validation", "it crashed"),
    "run_crashes": ("running", "it crashed"),
    "not_undone": ("rollback", "'note.txt' was made"),
    "hidden_effect": ("rollback", "'note.txt' was made"),
}


class Faults(Case):
    def setUp(self):
        super().setUp()
        self.write("example.yaml", NOTE)

    def check(self, fault, *options, code=1, library=FIXTURES / "faulty/faulty.so"):
        self.environment["FAULT"] = fault
        return self.weir("plugin", "check", str(library), *options, code=code)

    def test_a_sound_plugin_passes_every_check(self):
        self.write("slow.yaml", NOTE.replace("false", "true"))
        passed = re.findall(r"^ok +(\w+)", self.check("", code=0), re.M)
        checks = "loading symbols tables declaration validation rollback running cancel"
        self.assertEqual(passed, checks.split())
        self.assertFalse((self.folder / "note.txt").exists())

    def test_each_fault_fails_its_check(self):
        for fault, (check, words) in FAULTS.items():
            with self.subTest(fault):
                self.assertRegex(self.check(fault), f"FAILED +{check} .*{re.escape(words)}")

    def test_a_further_symbol(self):
        report = self.check("", library=FIXTURES / "exporter/exporter.so")
        self.assertRegex(report, "FAILED +symbols +it exports helper")

    def test_a_library_that_is_no_plugin(self):
        library = FIXTURES / "no_plugin/no_plugin.so"
        self.assertIn("does not export", self.check("", library=library))
        self.write("text.so", NOTE)
        self.assertIn("cannot be loaded", self.check("", library="text.so"))
        self.refuses("must end in .so", "plugin", "check", "example.yaml")

    def test_the_file_name_of_another_plugin(self):
        shutil.copy(FIXTURES / "faulty/faulty.so", self.folder / "functions.so")
        self.assertIn("would replace another plugin", self.check("", library="functions.so"))

    def test_an_example_that_does_not_use_it_passes_nothing(self):
        self.write("example.yaml", "{weir: 1, tasks: [{name: a, type: log, message: b}]}")
        report = self.check("", "--slow", "example.yaml", code=0)
        self.assertNotRegex(report, "ok +(running|rollback|cancel)")

    def test_an_environment_and_a_file_beside_the_folder(self):
        self.write("example.yaml", NOTE.replace("note.txt", "'${{ file }}'").replace(
            "tasks", "parameters: {file: {type: string, required: true}}, tasks"))
        self.write("env.yaml", "parameters: {file: ../out.txt}")
        self.assertIn("'../out.txt' was made", self.check("not_undone", "--env", "env.yaml"))

    def test_ctrl_c_ends_it_and_leaves_nothing(self):
        self.write("example.yaml", NOTE.replace("false", "true"))
        self.environment["TMPDIR"] = str(self.home)
        process = self.start("plugin", "check", str(FIXTURES / "faulty/faulty.so"))
        self.wait_until(lambda: list(self.home.glob("*/state/rollback.yaml")))
        process.terminate()
        self.finish(process, code=3)
        self.assertEqual(list(self.home.iterdir()), [])

    def test_a_stale_manifest(self):
        shutil.copy(FIXTURES / "faulty/faulty.so", self.folder)
        self.write("faulty.manifest", "weir-manifest 1\nprovides task note\nprovides task gone\n")
        self.assertIn("its manifest lists other types", self.check("", library="faulty.so"))

    def test_cancel(self):
        self.assertIn("it ended before it was cancelled", self.check("", "--slow", "example.yaml"))
        nap = "{name: nap#, type: execute_process, command: [sleep, '0.3']}, "
        naps = "".join(nap.replace("#", str(number)) for number in range(5))
        tasks = NOTE.replace("false", "true").replace("[", "[" + naps).removeprefix("{weir: 1")
        self.write("slow.yaml", f"{{weir: 1, tasks: [{{name: all, type: sequence{tasks}]}}")
        self.assertRegex(self.check("ignores_cancel"), "FAILED +cancel .*it ran on")

    def test_what_is_not_declared_is_not_asked_for(self):
        self.assertRegex(self.check("no_transactions", code=0), "not tried +rollback")

    def test_work_elsewhere_is_seen_through_a_program(self):
        self.write("example.yaml", NOTE.replace("note.txt", f"{self.home}/note.txt"))
        self.assertRegex(self.check("not_undone", code=0), "not tried +rollback .*--state")
        (self.home / "note.txt").unlink()
        self.write("state", f"#!/bin/sh\nls {self.home}\n")
        (self.folder / "state").chmod(0o700)
        self.assertIn("'--state' was changed", self.check("not_undone", "--state", "state"))


class BuiltIn(Case):
    def test_each_passes(self):
        examples = sorted((ROOT / "tests/sdk/builtin").glob("*.yaml"))
        words = {path: set(re.findall(r"\w+", path.read_text())) for path in examples}
        not_tried = set()
        for library in sorted((BUILD / "lib/weir/plugins").glob("*.so")):
            manifest = library.with_suffix(".manifest").read_text()
            types = set(re.findall(r"provides \w+ (\w+)", manifest))
            arguments = [f"--slow={path}" if path.name.startswith("slow") else str(path)
                         for path in examples if words[path] & types]
            with self.subTest(library.name):
                report = self.weir("plugin", "check", str(library), *arguments)
                self.assertNotRegex(report, "not tried +rollback .*--state")
                not_tried |= set(", ".join(re.findall("no example names (.*)", report)).split(", "))
        not_tried.discard("unconverted")  # it never runs
        self.assertEqual(set(filter(str.islower, not_tried)) | {"adbc", "duckdb"}, SERVED)
