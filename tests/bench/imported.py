"""The workload `transform` as an SSIS package, which weir runs as it is."""

import sys
from pathlib import Path

import schema

sys.path += [str(Path(__file__).resolve().parents[1] / name) for name in ("import", "catalog")]
from dtsx import Flow, flat_file, made, output, package, properties, used  # noqa: E402

KINDS = {"BIGINT": "i8", "INTEGER": "i4", "DATE": "dbDate", "TIMESTAMP": "dbTimeStamp"}
DERIVED = {
    "net_amount": "#{f.unit_price} * #{f.quantity} * (1 - REPLACENULL(#{f.discount}, 0))",
    "route": '#{f.country} + "-" + UPPER(#{f.status})',
    "order_year": "YEAR(#{f.order_date})",
}


def column(owner: str, name: str) -> str:
    kind = schema.TRANSFORMED[name]
    settings = {"Expression": DERIVED[name]} if name in DERIVED else {}
    if not kind.startswith("DECIMAL"):
        return made(f"{owner}.{name}", KINDS.get(kind, "wstr"), settings, length=200)
    precision, scale = kind.removeprefix("DECIMAL").strip("()").split(",")
    return made(f"{owner}.{name}", "numeric", settings, precision=precision, scale=scale)


def transform(data: Path, out: Path) -> str:
    flow = Flow()
    read = output("f", *(column("f", name) for name in schema.ORDERS))
    flow.add("read", "FlatFileSource", read, connection="in", RetainNulls="true")
    condition = {"Expression": '#{f.status} != "cancelled"', "EvaluationOrder": 0}
    cases = output("kept", properties(condition)), output(
        "rest", properties({"IsDefaultOut": "true"})
    )
    flow.add("split", "ConditionalSplit", flow.input("f"), *cases)
    derived = output("d", *(column("d", name) for name in DERIVED))
    flow.add("derive", "DerivedColumn", flow.input("kept"), derived)
    written = [used(f"{'d' if n in DERIVED else 'f'}.{n}", n) for n in schema.TRANSFORMED]
    flow.add("write", "FlatFileDestination", flow.input("d", *written), connection="out")
    layout = {"TextQualifier": "_x0022_", "CodePage": 65001}
    return package(
        flat_file("in", str(data / "orders.csv"), " ".join(schema.ORDERS), "", **layout),
        flat_file("out", str(out / "transformed.csv"), " ".join(schema.TRANSFORMED), "", **layout),
        flow.task(),
    )
