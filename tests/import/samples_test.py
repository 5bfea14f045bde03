"""Other people's packages, in the folder that WEIR_DTSX_SAMPLES names. None runs as it is."""

import json
import os
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import yaml
from recorded import Case

SAMPLES = Path(os.environ["WEIR_DTSX_SAMPLES"])
LESSONS = SAMPLES / "JonathanPollyn__SSIS-ETL-Packages"
LESSONS_FOLDER = "C:\\Business\\Lectures\\Materials\\Lecture Materials\\"
LESSONS_FOLDER += "Database Development and Reporting\\SSIS Training\\SSIS Training"
CRIME = SAMPLES / "AndreyQC__CrimeStat.SSIS"
SHOP = SAMPLES / "alimardani__SSIS-Sample"
CRIME_FOLDER = "\\\\host2.example.invalid\\shared\\CrimeStat.ETL.WorkFolder\\DEV"
TYPES = {"i2": "smallint", "i4": "int", "i8": "bigint", "cy": "numeric(19,4)", "bool": "bool"}


class Samples(Case):
    def test_each_is_converted_or_says_what_is_left(self):
        whole, without_scripts = [], 0
        for number, file in enumerate(sorted(SAMPLES.rglob("*.dtsx"))):
            text = file.read_text(errors="replace")
            without_scripts += not re.search("ScriptTask|ScriptComponent", text)
            if re.match(r"\W*(<\?.*\?>)?\s*<EncryptedData", text):
                self.refuses("it is encrypted", "import", str(file), "--out", "never")
                continue
            with self.subTest(file.name):
                report = json.loads(self.weir("import", str(file), "--out", str(number), "--json"))
                package = report["packages"][0]
                self.weir(
                    "validate",
                    "--offline",
                    package["file"],
                    code=2 if package["unconverted"] else 0,
                )
                if not package["unconverted"] and not re.search("ScriptTask|ScriptComponent", text):
                    whole.append(file.name)
        print(f"{len(whole)} of the {without_scripts} packages without scripts convert whole")
        self.assertIn("DailyETLMain.dtsx", whole)
        self.assertGreaterEqual(len(whole), 73)


class Runnable(Case):
    """On PostgreSQL, with every path and connection replaced."""

    def sql(self, text, into=None):
        task = {
            "name": "sql",
            "type": "execute_sql",
            "connection": "db",
            "sql": text,
            **({"into": {"n": "#1"}} if into else {}),
        }
        say = {"name": "say", "type": "log", "message": "n=${{ n }}."}
        self.write(
            "sql.yaml",
            json.dumps(
                {
                    "weir": 1,
                    "connections": {"db": self.server},
                    "variables": {"n": 0},
                    "tasks": [task, say],
                }
            ),
        )
        self.weir("run", "sql.yaml")
        return int(re.search(r"n=(\d+)", self.log)[1])

    def setUp(self):
        super().setUp()
        self.server = {"type": "postgres", "url": os.environ["WEIR_TEST_POSTGRES"]}
        for schema in "dbo", "staging":
            self.sql(f"drop schema if exists {schema} cascade; create schema {schema}")

    def load(self, file, mapping, inputs):
        """Return how many rows each table has afterwards."""
        for target, source in inputs.items():
            (self.folder / "data" / target).parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if source.is_dir() else shutil.copy)(
                source, self.folder / "data" / target
            )
        tables = []
        for component in ElementTree.parse(file).iter("component"):
            if component.get("componentClassID").endswith("OLEDBDestination"):
                name = component.find("properties/property[@name='OpenRowset']").text
                tables.append(re.sub(r"[\[\]]", '"', name))
                columns = [
                    f'"{each.get("name")}" {TYPES.get(each.get("dataType"), "text")}'
                    for each in component.iter("externalMetadataColumn")
                ]
                self.sql(f"create table if not exists {tables[-1]} ({', '.join(columns)})")
        maps = [
            part
            for folder, local in mapping.items()
            for part in ("--map", f"{folder}={self.folder}/data/{local}")
        ]
        self.weir("import", str(file), "--out", "out", *maps)
        package = self.folder / "out" / f"{file.stem}.yaml"
        # The only change to the SQL: PostgreSQL quotes names in another way.
        lines = package.read_text().split("\n")
        package.write_text(
            "\n".join(
                re.sub(r"\[(\w+)\]", r'"\1"', line) if re.search("TRUNCATE|FROM", line) else line
                for line in lines
            )
        )
        declared = [yaml.safe_load(path.read_text()) for path in package.parent.glob("*.yaml")]
        connections = {
            name: self.server for each in declared for name in each.get("connections", ())
        }
        required = {
            name: keys.get("default", "unused")
            for each in declared
            for name, keys in each.get("parameters", {}).items()
            if keys.get("required")
        }
        self.write("env.yaml", json.dumps({"connections": connections, "parameters": required}))
        self.weir("run", str(package), "--env", "env.yaml", "--verbose")
        self.run_log = self.log
        return [self.sql(f"select count(*) from {table}", into=True) for table in tables]

    def lesson(self, name, **inputs):
        files = {
            f"{folder}/{Path(path).name}": LESSONS / path
            for folder, paths in inputs.items()
            for path in paths.split()
        }
        return self.load(
            LESSONS / "Introduction to SSIS" / f"{name}.dtsx", {LESSONS_FOLDER: ""}, files
        )

    def crime(self, name):
        return self.load(
            CRIME / f"Staging_Load_{name}.dtsx",
            {CRIME_FOLDER: "in"},
            {"in": CRIME / "CrimeStat.Sources"},
        )

    def test_a_file_to_a_table(self):
        self.assertEqual(
            self.lesson("My First SSIS Data Load", Data="Destination/airlines.csv"), [14]
        )

    def test_derived_columns(self):
        self.assertEqual(
            self.lesson("Derived_Column_Transformation", Data="Data/Products.txt"), [504]
        )

    def test_a_loop(self):
        self.assertEqual(
            self.lesson(
                "ForEachLoopCont",
                Sources="Archive/dynamic_data_02.txt Archive/dynamic_data_dynamic.txt",
            ),
            [580],
        )
        self.assertEqual(len(list(self.folder.glob("data/Archive/*"))), 2)

    def test_a_union_with_no_destination(self):
        self.lesson("Extracting Data From Sources", Data="Data/airports.csv")
        self.assertRegex(self.run_log, r"Union All 322")

    def test_a_move(self):
        self.lesson("File System Task", Data="Destination/airlines.csv")
        self.assertEqual(
            [path.parent.name for path in self.folder.glob("data/*/*")], ["Destination"]
        )

    def test_a_counting_loop(self):
        self.lesson("Breakpoint")
        self.assertIn("passes 10", self.run_log)

    def test_products(self):
        mapping = {"C:\\Example\\Learning\\SQL Server\\SSIS Projects\\Data": "in", "C:\\Data": ""}
        self.assertEqual(
            self.load(SHOP / "FirstSample/ImportCSV.dtsx", mapping, {"in": SHOP / "Data"}), [77]
        )

    def test_countries(self):
        self.assertEqual(self.crime("Countries"), [249])

    def test_crimes(self):
        self.assertEqual(self.crime("UNCrime"), [7802])

    def test_population(self):
        self.assertEqual(self.crime("WorldBank"), [264])
