"""weir import, its report, and running a .dtsx as it is."""

import json
import re
import signal
import zipfile

from dtsx import (
    DATABASE,
    Flow,
    Imports,
    data,
    dts,
    expression,
    made,
    manager,
    mark,
    output,
    package,
)
from dtsx import sql, tag, task, used, variable

LOGIN = "Data Source=db1;Initial Catalog=dw;Provider=MSOLEDBSQL;User ID=etl;Password='sword;fish'"


def parameter(name, value, code=18, **keys):
    values = {"Value": value, "DataType": code} | keys
    return tag(
        "Parameter",
        tag("Properties", *(tag("Property", str(v), Name=k) for k, v in values.items())),
        Name=name,
    )


def configuration(path, value):
    return tag("DTSConfiguration", tag("Configuration", tag("ConfiguredValue", value), Path=path))


class Import(Imports):
    def all_output(self):
        return "".join(path.read_text() for path in (self.folder / "out").rglob("*.*"))

    def test_no_password_is_written(self):
        custom = task(
            "c",
            "Vendor.Upload",
            data("Settings", tag("FtpPassword", Value="sword"), Login="user=a;pwd=sword"),
        )
        self.convert(
            manager("db", "OLEDB", LOGIN),
            variable("text", LOGIN),
            variable("FtpPassword", "sword"),
            custom,
        )
        self.assertNotIn("sword", self.all_output().replace("assword", ""))
        self.assertIn(
            "Driver={ODBC Driver 18 for SQL Server};Server=db1;Database=dw;UID=etl\n",
            self.read("out/p.yaml"),
        )
        self.assertRegex(self.read("out/p.yaml"), "db_password: {required: true, sensitive: true")

    def test_nor_is_one_in_an_expression(self):
        def built(name, text):
            return variable(name, EvaluateAsExpression="True", Expression=text)

        given = manager("db", "OLEDB", "Data Source=x", outer=expression("Password", '"sword"'))
        whole = built("text", '"Data Source=" + @host + ";Password=sword;"')
        harmless = built("later", '"Password=" + @host + ";"')
        self.convert(
            given, variable("host", "PWD=sword"), whole, built("DbPassword", '"sword"'), harmless
        )
        self.assertNotIn("sword", self.all_output().replace("assword", ""))
        self.assertIn('"Password=" + @host', self.read("out/p.yaml"))

    def test_what_is_left_refuses_the_run_and_is_in_each_report(self):
        code = tag("ProjectItem", "class Main {}", Name="ScriptMain.cs") + tag("BinaryItem", "TVqQ")
        script = task(
            "<b>s",
            "Microsoft.ScriptTask",
            data("ScriptProject", code, ReadWriteVariables="User::n"),
        )
        flow = Flow()
        flow.query("s", "select 1 as x", x="i4")
        flow.add(
            "hash",
            "RowHash",
            flow.input("s", used("s.x", cachedName="x")),
            output("h", made("h.sum"), synchronousInputId="i"),
        )
        flow.keep("h", "s.x", "h.sum")
        timed = sql("q", "select 1", inside=expression("TimeOut", "5"))
        left = self.convert(
            DATABASE, variable("n", 0, 3), variable("nn"), script, flow.task(), timed, mark("a")
        )["unconverted"]
        self.assertEqual(
            [(each["where"], each["variables"], each["columns"]) for each in left],
            [("<b>s", ["n"], []), ("flow/hash", [], ["sum", "x"]), ("q", [], [])],
        )
        self.assertEqual(
            self.read("out/" + left[0]["source"].replace(".xml", ".cs")), "class Main {}"
        )
        self.assertNotIn("TVqQ", self.all_output())
        self.assertIn("&lt;b&gt;s: it is a .NET script", self.read("out/p.report.html"))
        self.assertIn("1 x it is a RowHash", self.weir("import", "p.dtsx", "--out", "out"))
        self.weir("run", "out/p.yaml", "--env", "env.yaml", code=2)
        self.assertEqual(
            (len(re.findall("error: .*not converted", self.log)), self.marks()), (3, [])
        )

    def test_a_fault_that_only_loading_shows_is_reported(self):
        wrong = task(
            "e", "Microsoft.ExpressionTask", data("ExpressionTask", Expression="@n = NONESUCH(1)")
        )
        self.assertIn(
            "NONESUCH", self.convert(variable("n", 0, 3), wrong)["unconverted"][0]["what"]
        )

    def test_text_stays_as_it_is(self):
        texts = [
            "a: b #c",
            "- x",
            "null",
            "'\"\\",
            "one\n  two\n\nthree",
            " lead\n",
            "cr\r\nlf\t",
            "[1]",
            "é\u2028",
            "~",
            "",
        ]
        variables = [variable(f"v{i}", text).replace("\r", "&#13;") for i, text in enumerate(texts)]
        layout = tag("Objects", tag("AnnotationLayout", Text="Why\nso", ParentId="m0"))
        marks = [mark(f"m{i}", f"User::v{i}") for i in range(len(texts))]
        self.run_package(*variables, *marks, dts("DesignTimeProperties", f"<![CDATA[{layout}]]>"))
        self.assertEqual(
            sorted(self.marks()), sorted(f"m{i} {text}" for i, text in enumerate(texts))
        )
        self.assertIn("  # Why\n  # so\n  - ", self.read("out/p.yaml"))

    def test_an_edited_file_is_not_replaced(self):
        self.convert(DATABASE, mark("a"))
        self.write("out/p.yaml", "mine")
        self.refuses("--overwrite", "import", "p.dtsx", "--out", "out")
        self.assertEqual(self.read("out/p.yaml"), "mine")

    def test_files_that_are_refused(self):
        for name, text, words in (
            ("a.dtsx", "<EncryptedData/>", "it is encrypted"),
            ("a.dtsx", package(mark("a"))[:-30], "not whole"),
            ("a.dtsx", "", "not whole"),
            ("a.dtsx", "<html/>", "not an SSIS package"),
            ("a.ispac", "PK", "not a whole zip"),
            ("a.dtsx", "<a>" * 9999 + "</a>" * 9999, "200 deep"),
            ("a.csv", "x", "not a .dtsx"),
        ):
            self.write(name, text)
            self.refuses(words, "import", name, "--out", "out")
        self.assertFalse((self.folder / "out").exists())

    def test_utf_16_and_the_format_of_2008(self):
        def old(name, *inside, attributes=(), **keys):
            return dts(
                name,
                *(dts("Property", str(v), Name=k) for k, v in keys.items()),
                *inside,
                **dict(attributes),
            )

        kind = {
            "ExecutableType": "Microsoft.SqlServer.Dts.Tasks.ExecuteSQLTask.ExecuteSQLTask, "
            "Microsoft.SqlServer.SQLTask, Version=10.0.0.0"
        }
        tasks = [
            old(
                "Executable",
                data(
                    "SqlTaskData",
                    Connection="{db}",
                    SqlStatementSource=f"insert into log values ('{name}')",
                ),
                attributes=kind,
                ObjectName=name,
                DTSID=name,
                Disabled=off,
            )
            for name, off in (("é", 0), ("b", 0), ("c", -1))
        ]
        ends = dts("Executable", IDREF="b", IsFrom=-1), dts("Executable", IDREF="é", IsFrom=0)
        text = old(
            "Executable",
            DATABASE,
            *tasks,
            old("PrecedenceConstraint", *ends, Value=0, EvalOp=2),
            PackageFormatVersion=3,
            ObjectName="old",
        )
        (self.folder / "old.dtsx").write_text(text, encoding="utf-16")
        self.weir("run", "old.dtsx", "--env", "env.yaml")
        self.assertEqual(self.marks(), ["b", "é"])

    def test_configurations(self):
        inside = (
            DATABASE,
            variable("v", "saved"),
            mark("v", "User::v"),
            dts("Configuration", ConfigurationType=1, ConfigurationString="D:\\p.dtsConfig"),
        )
        self.assertIn(
            "was not found", self.convert(*inside, EnableConfig="True")["unconverted"][0]["what"]
        )
        self.write(
            "p.dtsConfig", configuration("\\Package.Variables[User::v].Properties[Value]", "set")
        )
        self.run_package(*inside[1:], EnableConfig="True")
        self.assertEqual(self.marks(), ["v set"])
        self.write("live.dtsConfig", self.read("p.dtsConfig").replace(">set<", ">live<"))
        self.convert(*inside, EnableConfig="True", options=["--config", "live.dtsConfig"])
        self.assertIn("v: live", self.read("out/p.yaml"))


class Dtexec(Imports):
    def setUp(self):
        super().setUp()
        self.write(
            "touch.dtsx", package(*self.touching("@[User::name]"), variable("name", "saved"))
        )
        self.environment["WEIR_PATH_MAP"] = f"C:\\Data={self.folder}"
        listed = tag(
            "Packages", tag("Package", Name="My One.dtsx"), tag("Package", Name="Gone.dtsx")
        )
        with zipfile.ZipFile(self.folder / "a.ispac", "w") as ispac:
            ispac.writestr("@Project.manifest", tag("Project", listed))
            ispac.writestr(
                "Project.params",
                tag("Parameters", parameter("name", "saved"), parameter("key", "", Sensitive=1)),
            )
            ispac.writestr("db.conmgr", DATABASE)
            ispac.writestr("My%20One.dtsx", package(*self.touching("@[$Project::name]")))

    def touching(self, name):
        folder = manager(
            "folder",
            "FILE",
            "",
            outer=expression("ConnectionString", f'"C:\\\\Data\\\\made\\\\" + {name}'),
        )
        return folder, task(
            "t",
            "Microsoft.FileSystemTask",
            data("FileSystemData", TaskOperationType="CreateDirectory", TaskSourcePath="{folder}"),
        )

    def made(self):
        return sorted(path.name for path in self.folder.glob("made/*"))

    def test_options(self):
        path = "\\Package.Variables[User::name].Properties[Value]"
        self.weir("dtexec", "/File", "C:\\Data\\touch.dtsx", "/Validate")
        self.assertEqual(self.made(), [])
        self.assertIn(
            "DTSER_SUCCESS (0)", self.weir("dtexec", "/F", '"touch.dtsx"', "/REP", "E", "/X86")
        )
        self.assertEqual(self.log, "")
        self.weir("dtexec", "-f", "touch.dtsx", "/SET", path + ';"a;b"')
        self.write("c.dtsConfig", configuration(path, "configured"))
        self.weir("dtexec", "/f", "touch.dtsx", "/Conf", "c.dtsConfig")
        secret = "/Par", "$Project::key(String);swordfish"
        self.weir(
            "dtexec",
            "/Project",
            "a.ispac",
            "/Package",
            "my one.dtsx",
            "/Par",
            "$Project::name(String);given",
            *secret,
        )
        self.assertEqual(self.made(), ["a;b", "configured", "given", "saved"])
        self.assertFalse(
            [
                path
                for path in self.folder.rglob("*")
                if path.is_file() and b"swordfish" in path.read_bytes()
            ]
        )

    def test_a_connection_is_replaced(self):
        self.write("p.dtsx", package(manager("db", "ODBC", "Dsn=none"), mark("a")))
        self.weir(
            "dtexec", "/F", "p.dtsx", "/Conn", f'db;"Driver=SQLite3;Database={self.folder}/data.db"'
        )
        self.assertEqual(self.marks(), ["a"])

    def test_exit_codes(self):
        self.write("bad.dtsx", "<EncryptedData/>")
        self.write("script.dtsx", package(task("s", "Microsoft.ScriptTask")))
        for code, *arguments in (
            (1, "/F", "script.dtsx"),
            (1, "/F", "touch.dtsx", "/Set", "\\Package.Variables[User::x].Value;1"),
            (4, "/F", "none.dtsx"),
            (4, "/Proj", "a.ispac", "/Pack", "Gone.dtsx"),
            (5, "/F", "bad.dtsx"),
            (6, "/F"),
            (6, "/ISServer", "x"),
            (6,),
        ):
            self.weir("dtexec", *arguments, code=code)
        self.assertEqual(self.made(), [])
        wait = data("ExecuteProcessData", Executable="sh", Arguments='-c "echo ready; sleep 600"')
        self.write("slow.dtsx", package(task("s", "Microsoft.ExecuteProcess", wait)))
        process = self.start("dtexec", "/F", "slow.dtsx")
        next(line for line in process.stderr if "ready" in line)
        process.send_signal(signal.SIGINT)
        self.assertIn("DTSER_CANCELED", self.finish(process, 3))

    def test_a_project_is_imported_with_what_it_lacks(self):
        report = json.loads(self.weir("import", "a.ispac", "--out", "out", "--json"))
        self.assertEqual(
            [(each["file"], each["state"]) for each in report["packages"]],
            [("out/My One.yaml", "converted"), (None, "refused")],
        )
        self.weir("run", "out/My One.yaml", "-p", "name=x", "-p", "key=y")
        self.assertEqual(self.made(), ["x"])

    def test_connection_strings_at_run_time(self):
        text = 'ODBC_STRING("Data Source=.\\\\a;Provider=SQLOLEDB.1;Integrated Security=SSPI", '
        text += '"Initial Catalog", "x;y}")'
        self.assertEqual(
            self.weir("eval", text),
            "Driver={ODBC Driver 18 for SQL Server};Server=localhost\\a;"
            "Database={x;y}}};Trusted_Connection=yes",
        )
