"""An imported package does what SSIS's documentation says that it did."""

from dtsx import DATABASE, Imports, bound, data, dts, expression, handler, manager, mark, package
from dtsx import sql, tag, task, then, variable

FAILING = "insert into nowhere values (1)"
SEQUENCE, FOREACH = "STOCK:SEQUENCE", "STOCK:FOREACHLOOP"


def assign(name, text):
    return task(name, "Microsoft.ExpressionTask", data("ExpressionTask", Expression=text))


def mapped(*names):
    return "".join(
        dts("ForEachVariableMapping", VariableName=name, ValueIndex=index)
        for index, name in enumerate(names)
    )


def each_file(*inside, retrieval=0, **keys):
    saved = [
        tag("FEFEProperty", Folder="C:\\DATA\\in"),
        tag("FEFEProperty", FileSpec="*.txt"),
        tag("FEFEProperty", FileNameRetrievalType=retrieval),
    ]
    listing = dts(
        "ForEachEnumerator",
        data("ForEachFileEnumeratorProperties", *saved),
        CreationName="Microsoft.ForEachFileEnumerator",
    )
    return task("loop", FOREACH, listing, mapped("User::f"), *inside, **keys)


class Nodes(Imports):
    def loop(self, kind):
        self.write("in.xml", "<a><b>1</b><c>x</c><b>2</b></a>")
        source = {"SourceType": "FileConnection", "SourceDocument": "xml"}
        saved = data("FEENODELIST", EnumerationType=kind, OuterXPathString="//b", **source)
        listing = dts(
            "ForEachEnumerator", saved, CreationName="Microsoft.ForEachNodeListEnumerator"
        )
        file = dts("ConnectionManagers", manager("xml", "FILE", "C:\\Data\\in.xml"))
        inside = listing, mapped("User::f"), mark("node", "User::f")
        return variable("f"), file, task("loop", FOREACH, *inside)

    def test_each_nodes_text(self):
        self.run_package(*self.loop("NodeText"))
        self.assertEqual(self.marks(), ["node 1", "node 2"])

    def test_nodes_as_objects_are_left(self):
        left = self.convert(DATABASE, *self.loop("Navigator"))["unconverted"]
        self.assertIn("XML nodes", str(left))

    def test_several_packages_are_validated_at_once(self):
        self.write("a.dtsx", package(DATABASE, mark("a")))
        self.write("b.dtsx", package(task("script", "Microsoft.ScriptTask")))
        self.weir("validate", "--offline", "a.dtsx", "a.dtsx")
        self.refuses(".NET script", "validate", "--offline", "a.dtsx", "b.dtsx")


class Precedence(Imports):
    def test_results_expressions_and_joins(self):
        self.run_package(
            variable("n", 1, 3),
            sql("bad", FAILING),
            *map(mark, "abcdefg"),
            then("bad", "a"),
            then("bad", "b", Value=1),
            then("bad", "c", EvalOp=1, Expression="@n == 1"),
            then("bad", "d", EvalOp=3, Value=2, Expression="@[User::n] == 2"),
            then("bad", "e", EvalOp=4, Expression="@n == 1"),
            then("a", "f", LogicalAnd="False"),
            then("b", "f", LogicalAnd="False"),
            then("a", "g"),
            then("b", "g"),
            code=1,
        )
        self.assertEqual(sorted(self.marks()), list("bcef"))

    def test_tasks_with_no_constraint_do_not_wait_for_each_other(self):
        self.run_package(sql("bad", FAILING), mark("a"), code=1)
        self.assertEqual(self.marks(), ["a"])

    def test_disabling(self):
        by_expression = mark("b", inside=expression("Disable", "@off"))
        script = task("s", "Microsoft.ScriptTask", Disabled="True")
        self.run_package(
            variable("off", -1, 11),
            mark("a", Disabled="True"),
            by_expression,
            script,
            mark("c"),
            then("s", "c"),
        )
        self.assertEqual(self.marks(), ["c"])
        self.write("out/p.yaml", self.read("out/p.yaml").replace("    disabled: true\n", ""))
        self.refuses("it is a .NET script", "run", "out/p.yaml", "--env", "env.yaml")

    def test_error_counts_and_forced_results(self):
        self.run_package(sql("bad", FAILING), MaxErrorCount=0)
        self.run_package(sql("bad", FAILING, FailPackageOnFailure="True"), MaxErrorCount=0, code=1)
        quiet = handler("OnError", variable("Propagate", 0, 11, Namespace="System"))
        self.run_package(sql("bad", FAILING, inside=quiet), handler("OnError", mark("never")))
        self.run_package(
            sql("bad", FAILING, ForceExecutionResult=0), mark("a"), then("bad", "a"), code=1
        )
        self.assertEqual(self.marks(), ["a"])

    def test_a_tolerated_failure_is_still_an_event_and_may_fail_the_package(self):
        noted = handler("OnError", mark("error", "System::SourceName"))
        inner = task("s", SEQUENCE, sql("bad", FAILING), MaxErrorCount=0)
        self.run_package(inner, noted, MaxErrorCount=0)
        self.assertEqual(self.marks(), ["error bad"])
        fatal = task(
            "s", SEQUENCE, sql("bad", FAILING, FailPackageOnFailure="True"), MaxErrorCount=0
        )
        self.run_package(fatal, mark("never"), then("s", "never"), MaxErrorCount=0, code=1)
        self.assertEqual(self.marks(), ["error bad"])

    def test_a_transaction_and_what_stays_out_of_it(self):
        within = mark("a"), sql("bad", FAILING), then("a", "bad")
        self.run_package(task("s", SEQUENCE, *within, TransactionOption=2), mark("b"), code=1)
        self.assertEqual(self.marks(), ["b"])
        self.assertIn("isolation: serializable", self.read("out/p.yaml"))

    def test_events_reach_the_handlers_around_them(self):
        events = [
            handler(event, mark(event, "System::SourceName"))
            for event in ("OnPreExecute", "OnTaskFailed", "OnError")
        ]
        self.run_package(task("s", SEQUENCE, sql("bad", FAILING)), *events, code=1)
        self.assertEqual(
            self.marks(),
            [
                "OnPreExecute p",
                "OnPreExecute s",
                "OnPreExecute bad",
                "OnTaskFailed bad",
                "OnError bad",
            ],
        )


class Loops(Imports):
    def setUp(self):
        super().setUp()
        for name in "a.txt", "b.TXT", "c.csv":
            self.write(f"in/{name}", "x")

    def test_for(self):
        keys = {
            "InitExpression": "@i = 1",
            "EvalExpression": "@i < 3",
            "AssignExpression": "@i=@i+1",
        }
        self.run_package(
            variable("i", 0, 3), task("loop", "STOCK:FORLOOP", mark("pass", "User::i"), **keys)
        )
        self.assertEqual(self.marks(), ["pass 1", "pass 2"])

    def test_names_of_files_and_the_last_one_afterwards(self):
        self.run_package(
            variable("f"),
            each_file(mark("in", "User::f"), retrieval=2),
            mark("after", "User::f"),
            then("loop", "after"),
        )
        self.assertEqual(self.marks(), ["in a", "in b", "after b"])

    def test_an_expression_that_looks_for_a_backslash_finds_it(self):
        last = 'TOKEN(@[User::f], "\\\\", TOKENCOUNT(@[User::f], "\\\\"))'
        settings = {
            "TaskOperationType": "MoveFile",
            "TaskSourcePath": "User::f",
            "TaskIsSourceVariable": "True",
            "TaskDestinationPath": "{done}",
        }
        move = task("move", "Microsoft.FileSystemTask", data("FileSystemData", **settings))
        self.run_package(
            variable("f"),
            variable("n", EvaluateAsExpression="True", Expression=last),
            manager("done", "FILE", "C:\\Data\\done", FileUsageType=2),
            each_file(mark("in", "User::n"), move),
        )
        self.assertEqual(self.marks(), ["in a.txt", "in b.TXT"])
        self.assertEqual(
            sorted(path.name for path in (self.folder / "done").iterdir()), ["a.txt", "b.TXT"]
        )

    def test_the_last_file_is_seen_through_another_variable(self):
        name = variable("n", EvaluateAsExpression="True", Expression="RIGHT(@[User::f], 5)")
        after = mark("after", "User::n"), then("loop", "after")
        self.run_package(variable("f", "saved"), name, each_file(mark("in")), *after)
        self.assertEqual(self.marks()[-1], "after b.TXT")

    def test_a_folders_contents_are_copied(self):
        settings = {
            "TaskOperationType": "CopyDirectory",
            "TaskSourcePath": "{a}",
            "TaskDestinationPath": "{b}",
        }
        folders = manager("a", "FILE", "C:\\Data\\in\\"), manager("b", "FILE", "C:\\Data\\copy\\")
        self.run_package(
            *folders, task("c", "Microsoft.FileSystemTask", data("FileSystemData", **settings))
        )
        self.assertEqual(self.read("copy/a.txt"), "x")

    def test_rows_by_their_place(self):
        result = tag("ResultBinding", ResultName=0, DtsVariableName="User::rows")
        ask = sql(
            "ask",
            "select 1 as x, 'a' as x union all select 2, 'b'",
            result,
            settings={"ResultType": "ResultSetType_Rowset"},
        )
        listing = dts(
            "ForEachEnumerator",
            data("FEEADO", VarName="User::rows"),
            CreationName="Microsoft.ForEachADOEnumerator",
        )
        loop = task(
            "loop",
            FOREACH,
            listing,
            mapped("User::n", "User::s"),
            mark("row", "User::s", "User::n"),
        )
        self.run_package(
            variable("rows", "", 13),
            variable("n", 0, 3),
            variable("s"),
            ask,
            loop,
            then("ask", "loop"),
        )
        self.assertEqual(self.marks(), ["row a 1", "row b 2"])

    def test_deleting_a_file_never_deletes_a_folder(self):
        settings = {
            "TaskOperationType": "DeleteFile",
            "TaskSourcePath": "User::f",
            "TaskIsSourceVariable": "True",
        }
        for path in "C:\\Data\\in", "C:\\Data\\in\\a.txt":
            self.run_package(
                variable("f", path),
                task("delete", "Microsoft.FileSystemTask", data("FileSystemData", **settings)),
            )
        self.assertEqual(
            sorted(path.name for path in (self.folder / "in").iterdir()), ["b.TXT", "c.csv"]
        )


class Tasks(Imports):
    def test_parameters_are_bound_by_number_and_stay_values(self):
        text = "insert into t (a, b, c) values (?, '?', ?) -- ?"
        built = variable("q", EvaluateAsExpression="True", Expression=f'"{text}"')
        values = bound(1, "User::x"), bound(0, "Other::x")
        self.run_package(
            variable("x", "'); --"),
            variable("x", "${{ 1 }}", Namespace="Other"),
            built,
            sql("a", text, *values),
            sql("b", "User::q", *values, settings={"SqlStmtSourceType": "Variable"}),
        )
        self.assertEqual(self.rows("abc"), [("${{ 1 }}", "?", "'); --")] * 2)

    def test_a_single_row_is_the_first(self):
        results = [
            tag("ResultBinding", ResultName=name, DtsVariableName=f"User::{to}")
            for name, to in ((1, "n"), ("x", "s"))
        ]
        ask = sql(
            "ask",
            "select 'a' as x, 7 union all select 'b', 8",
            *results,
            settings={"ResultType": "ResultSetType_SingleRow"},
        )
        double = assign("double", "@[User::n] = @[User::n] * 2")
        self.run_package(
            variable("n", 0, 3),
            variable("s"),
            ask,
            double,
            mark("got", "User::s", "User::n"),
            then("ask", "double"),
            then("double", "got"),
        )
        self.assertEqual(self.marks(), ["got a 14"])

    def test_named_and_output_parameters(self):
        net = manager(
            "db",
            "ADO.NET:System.Data.SqlClient.SqlConnection, System.Data",
            "Server=x;Integrated Security=true",
        )
        call = sql(
            "call",
            "p",
            bound("n", "User::n", "Output"),
            bound("@s", "User::s"),
            settings={"IsStoredProc": "True"},
        )
        named = sql("named", "select @s, '@s', @sum where a = @s", bound("@s", "User::s"))
        self.assertEqual(
            self.convert(net, variable("n", 0, 3), variable("s"), call, named)["unconverted"], []
        )
        for text in (
            "DECLARE @weir_n int;",
            "EXEC p @n = @weir_n OUTPUT, @s = ${{ @s }}",
            "SELECT @weir_n AS [n]",
            "select ${{ @s }}, '@s', @sum where a = ${{ @s }}",
        ):
            self.assertIn(text, self.read("out/p.yaml"))

    def test_a_program_gets_its_arguments_as_windows_splits_them(self):
        settings = {
            "Executable": "printf",
            "Arguments": r'[%s] "a b"  c\d \"e\\" f" $HOME ""',
            "StandardOutputVariable": "User::s",
        }
        program = task("run", "Microsoft.ExecuteProcess", data("ExecuteProcessData", **settings))
        self.run_package(variable("s"), program, mark("got", "User::s"), then("run", "got"))
        self.assertEqual(self.marks(), [r'got [a b][c\d]["e\ f][$HOME][]'])

    def test_a_called_package_gets_parameters_and_configured_variables(self):
        parameter = dts(
            "PackageParameter",
            dts("Property", "0", Name="ParameterValue"),
            ObjectName="n",
            DataType=3,
        )
        from_parent = dts(
            "Configuration",
            ConfigurationString="User::s",
            ConfigurationVariable="\\Package.Variables[User::own].Properties[Value]",
        )
        child = package(
            DATABASE,
            parameter,
            from_parent,
            variable("own", "saved"),
            mark("child", "$Package::n", "User::own"),
            EnableConfig="True",
        )
        self.write("Child.dtsx", child)
        passing = tag(
            "ParameterAssignment",
            tag("ParameterName", "n"),
            tag("BindedVariableOrParameterName", "User::k"),
        )
        call = task(
            "call",
            "Microsoft.ExecutePackageTask",
            data("ExecutePackageTask", tag("PackageName", "child.dtsx"), passing),
        )
        self.run_package(variable("k", 5, 3), variable("s", "passed"), call)
        self.assertEqual(self.marks(), ["child 5 passed"])

    def test_values_and_system_variables(self):
        self.run_package(
            variable("d", "3/4/2026 1:02:03 PM", 7),
            variable("text", " 007"),
            variable("yes", "true"),
            mark("v", "User::d", "User::text", "User::yes", "System::PackageID"),
            mark("id", "System::ExecutionInstanceGUID"),
            then("v", "id"),
        )
        self.assertEqual(self.marks()[0], "v 2026-03-04 13:02:03  007 true {P}")
        self.assertRegex(self.marks()[1], r"^id \{[0-9A-F]{8}(-[0-9A-F]{4}){3}-[0-9A-F]{12}\}$")

    def test_bulk_insert_is_the_servers_own(self):
        settings = {
            "SourceConnectionName": "{f}",
            "DestinationConnectionName": "{db}",
            "DestinationTableName": "[t]",
            "FieldTerminator": "Comma {,}",
            "FirstRow": 2,
        }
        self.convert(
            DATABASE,
            manager("f", "FILE", "D:\\it's.csv"),
            task("b", "Microsoft.BulkInsertTask", data("BulkInsertTaskData", **settings)),
        )
        self.assertIn(
            "BULK INSERT [t] FROM 'D:\\it''s.csv' WITH "
            "(FIELDTERMINATOR = ',', ROWTERMINATOR = '\\n', FIRSTROW = 2,",
            self.read("out/p.yaml"),
        )

    def test_mail(self):
        settings = {
            "SMTPServer": "{m}",
            "From": "etl@example.com",
            "To": "a@example.com; b@example.com",
            "Subject": "Done",
        }
        mail = task(
            "m",
            "Microsoft.SendMailTask",
            expression("MessageSource", '"by " + @[System::TaskName]'),
            data("SendMailTaskData", **settings),
        )
        self.assertEqual(
            self.convert(manager("m", "SMTP", "SmtpServer=relay;EnableSsl=True;"), mail)[
                "unconverted"
            ],
            [],
        )
        for text in (
            "url: smtp://relay:25",
            "to: [a@example.com, b@example.com]",
            'body: ${{ "by " + @[System::TaskName] }}',
        ):
            self.assertIn(text, self.read("out/p.yaml"))
