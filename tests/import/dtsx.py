"""Writes packages as SSIS 2014 and later do, and runs what they import as."""

import json
import sqlite3
from contextlib import closing
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from recorded import Case

CODES = {"str": 129, "wstr": 130, "i4": 3, "dbDate": 133, "r8": 5}
NAMESPACE = {"xmlns:DTS": "www.microsoft.com/SqlServer/Dts"}
CRLF = "_x000D__x000A_"


def tag(name: str, /, *inside: str, **attributes: Any) -> str:
    spelt = "".join(f" {key}={quoteattr(str(value))}" for key, value in attributes.items())
    return f"<{name}{spelt}>{''.join(inside)}</{name}>"


def dts(name: str, /, *inside: str, **attributes: Any) -> str:
    prefixed = {key if ":" in key else f"DTS:{key}": value for key, value in attributes.items()}
    return tag(f"DTS:{name}", *inside, **prefixed)


def package(*inside: str, **keys: Any) -> str:
    version = dts("Property", "8", Name="PackageFormatVersion")
    own = {"refId": "Package", "ObjectName": "p", "DTSID": "{P}"} | keys
    return dts(
        "Executable", version, *inside, ExecutableType="Microsoft.Package", **NAMESPACE, **own
    )


def task(name: str, kind: str, *inside: str, **keys: Any) -> str:
    own = {"refId": name, "ObjectName": name, "ExecutableType": kind, "DTSID": f"{{{name}}}"}
    return dts("Executables", dts("Executable", *inside, **own, **keys))


def data(name: str, /, *inside: str, **attributes: Any) -> str:
    return dts("ObjectData", tag(name, *inside, **attributes))


def expression(name: str, text: str) -> str:
    return dts("PropertyExpression", escape(text), Name=name)


def variable(name: str, value: object = "", code: int = 8, **keys: Any) -> str:
    holder = dts("VariableValue", escape(str(value)), DataType=code)
    return dts(
        "Variables", dts("Variable", holder, **{"Namespace": "User", "ObjectName": name} | keys)
    )


def then(first: str, second: str, **keys: Any) -> str:
    own = {"From": first, "To": second, "LogicalAnd": "True"} | keys
    return dts("PrecedenceConstraints", dts("PrecedenceConstraint", **own))


def manager(name: str, kind: str, text: str, *inside: str, outer: str = "", **keys: Any) -> str:
    settings = dts("ObjectData", dts("ConnectionManager", *inside, ConnectionString=text, **keys))
    own = {"ObjectName": name, "CreationName": kind, "DTSID": f"{{{name}}}"}
    return dts("ConnectionManager", outer, settings, **NAMESPACE, **own)


DATABASE = manager("db", "OLEDB", "Data Source=.;Provider=SQLNCLI11.1;Integrated Security=SSPI;")


def flat_file(name: str, path: str, columns: str, outer: str = "", **keys: Any) -> str:
    names = columns.split()
    fields = [
        dts(
            "FlatFileColumn",
            ObjectName=each,
            TextQualified="True",
            DataType=129,
            ColumnDelimiter=CRLF if each == names[-1] else "_x002C_",
        )
        for each in names
    ]
    own = {"ColumnNamesInFirstDataRow": "True", "TextQualifier": "_x003C_none_x003E_"} | keys
    return manager(name, "FLATFILE", path, dts("FlatFileColumns", *fields), outer=outer, **own)


def sql(
    name: str, text: str, *bindings: str, inside: str = "", settings: Any = (), **keys: Any
) -> str:
    own = {"Connection": "{db}", "SqlStatementSource": text} | dict(settings)
    return task(
        name, "Microsoft.ExecuteSQLTask", inside, data("SqlTaskData", *bindings, **own), **keys
    )


def bound(name: object, source: str, direction: str = "Input") -> str:
    return tag(
        "ParameterBinding", ParameterName=name, DtsVariableName=source, ParameterDirection=direction
    )


def mark(name: str, *sources: str, **keys: Any) -> str:
    """A task that adds its name to the table log, with these variables' values after it."""
    text = f"insert into log values ('{name}'" + " || ' ' || ?" * len(sources) + ")"
    return sql(name, text, *(bound(*pair) for pair in enumerate(sources)), **keys)


def handler(event: str, *inside: str) -> str:
    return dts("EventHandlers", dts("EventHandler", *inside, EventName=event))


def properties(values: dict[str, Any]) -> str:
    return tag("properties", *(tag("property", escape(str(v)), name=k) for k, v in values.items()))


def made(lineage: str, kind: str = "str", settings: Any = (), **keys: Any) -> str:
    """An output column. What follows a dot in its lineage id is its name."""
    own = {"name": lineage.split(".")[-1], "dataType": kind, "length": 50} | keys
    return tag("outputColumn", properties(dict(settings)), refId=lineage, lineageId=lineage, **own)


def used(lineage: str, to: str = "", settings: Any = (), **keys: Any) -> str:
    """An input column, which may be mapped to an external one."""
    own = {"refId": f"in {lineage}", "lineageId": lineage, "externalMetadataColumnId": to} | keys
    external = tag("externalMetadataColumn", refId=to, name=to) if to else ""
    return tag("inputColumn", properties(dict(settings)), **own) + external


def output(name: str, *columns: str, **keys: Any) -> str:
    return tag("output", *columns, refId=name, name=name, **keys)


class Flow:
    def __init__(self) -> None:
        self.parts: list[str] = []

    def add(self, name: str, kind: str, *ports: str, connection: str = "", **settings: Any) -> None:
        link = tag("connection", connectionManagerID=f"Package.ConnectionManagers[{connection}]")
        inside = [properties(settings), link if connection else "", *ports]
        self.parts.append(
            tag("component", *inside, name=name, componentClassID=f"Microsoft.{kind}")
        )

    def input(self, source: str, *columns: str, **keys: Any) -> str:
        own = f"input {len(self.parts)}"
        self.parts.append(tag("path", startId=source, endId=own))
        return tag("input", *columns, refId=own, **keys)

    def query(self, name: str, text: str, /, **kinds: str) -> None:
        columns = [made(f"{name}.{column}", kind) for column, kind in kinds.items()]
        self.add(
            name,
            "OLEDBSource",
            output(name, *columns),
            connection="db",
            AccessMode=2,
            SqlCommand=text,
        )

    def keep(self, source: str, *lineages: str, table: str = "t") -> None:
        """Loads these into a table's columns a, b, c and d."""
        columns = [used(lineage, to) for lineage, to in zip(lineages, "abcd")]
        port = self.input(source, *columns)
        self.add(
            f"to {table}",
            "OLEDBDestination",
            port,
            connection="db",
            AccessMode=3,
            OpenRowset=f"[{table}]",
        )

    def task(self, *inside: str, **keys: Any) -> str:
        return task("flow", "Microsoft.Pipeline", *inside, data("pipeline", *self.parts), **keys)


class Imports(Case):
    def setUp(self) -> None:
        super().setUp()
        self.environment["TZ"] = "UTC"
        self.write("env.yaml", "connections: {db: {type: sqlite, path: data.db}}")
        self.query("create table log (v)")
        for table in "tuv":
            self.query(f"create table {table} (a, b, c, d)")

    def query(self, text: str) -> list[Any]:
        with closing(sqlite3.connect(self.folder / "data.db")) as database, database:
            return database.execute(text).fetchall()

    def rows(self, columns: str, table: str = "t") -> list[Any]:
        return self.query(f"select {', '.join(columns)} from {table} order by rowid")

    def marks(self) -> list[str]:
        return [row[0] for row in self.rows("v", "log")]

    def convert(self, *inside: str, options: Any = (), **keys: Any) -> Any:
        """Return the package's part of the report."""
        self.write("p.dtsx", package(*inside, **keys))
        where = ["--out", "out", "--overwrite", "--map", f"C:\\Data={self.folder}"]
        return json.loads(self.weir("import", "p.dtsx", "--json", *where, *options))["packages"][0]

    def run_package(self, *inside: str, code: int = 0, **keys: Any) -> None:
        self.assertEqual(self.convert(DATABASE, *inside, **keys)["unconverted"], [])
        self.weir("run", "out/p.yaml", "--env", "env.yaml", "--threads", "1", code=code)
