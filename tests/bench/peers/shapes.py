"""The peers' versions of the other shapes: python -m peers.shapes TOOL SHAPE DATA OUT.

SHAPE is a JSON object, so that neither pays for loading the other.
"""

import json
import sys
from typing import Any


def with_duckdb(shape: dict[str, Any], path: str, out: str) -> None:
    import duckdb

    from peers.with_duckdb import scan, write

    duckdb.execute("SET preserve_insertion_order = false")
    types, encoding = shape["types"], f", encoding='{shape['encoding']}'"
    if shape["spoilt"]:
        # Its own table of rejects is several times slower with so many.
        texts = scan(path, dict.fromkeys(types, "TEXT"))
        fits = [
            f"({n} IS NULL OR try_cast({n} AS {kind}) IS NOT NULL)" for n, kind in types.items()
        ]
        write(f"FROM {texts} WHERE {' AND '.join(fits)}", f"{out}/out.csv")
        write(f"FROM {texts} WHERE NOT ({' AND '.join(fits)})", f"{out}/rejected.csv")
    elif key := shape["group_by"]:
        totals = f"SELECT {key}, count(*) AS n, sum(c2) AS total"
        write(f"{totals} FROM {scan(path, types)} GROUP BY {key}", f"{out}/out.csv")
    else:
        write(f"FROM {scan(path, types, encoding)}", f"{out}/out.csv")


def with_polars(shape: dict[str, Any], path: str, out: str) -> None:
    import polars as pl

    def convert(name: str, strict: bool) -> pl.Expr:
        column, kind = pl.col(name), shape["types"][name]
        if kind == "DATE":
            return column.str.to_date("%Y-%m-%d", strict=strict)
        if kind == "TIMESTAMP":
            return column.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=strict)
        if kind == "BOOLEAN" and not strict:
            return pl.when(column.is_in(["true", "false"])).then(column)
        return column.cast(kinds.get(kind, pl.String()), strict=strict)

    kinds = {"INTEGER": pl.Int32(), "BIGINT": pl.Int64(), "DOUBLE": pl.Float64()}
    kinds |= {"BOOLEAN": pl.Boolean(), "DECIMAL(18,4)": pl.Decimal(18, 4)}
    names = list(shape["types"])
    if shape["spoilt"]:
        fits = pl.all_horizontal(
            pl.col(n).is_null() | convert(n, False).is_not_null() for n in names
        )
        rows = pl.scan_csv(path, infer_schema=False).with_columns(good=fits).cache()
        frames = {"out": rows.filter("good"), "rejected": rows.filter(~pl.col("good"))}
        frames = {name: frame.drop("good") for name, frame in frames.items()}
    else:
        types = {name: kinds.get(kind, pl.String()) for name, kind in shape["types"].items()}
        if shape["encoding"] == "utf-8":
            rows = pl.scan_csv(path, schema=types)
        else:
            rows = pl.read_csv(path, schema=types, encoding=shape["encoding"]).lazy()
        rows = rows.select(convert(name, True) for name in names)
        if key := shape["group_by"]:
            rows = rows.group_by(key).agg(n=pl.len(), total=pl.col("c2").sum())
        frames = {"out": rows}
    sinks = [
        frame.sink_csv(f"{out}/{name}.csv", maintain_order=False, lazy=True)
        for name, frame in frames.items()
    ]
    pl.collect_all(sinks, engine="streaming")


if __name__ == "__main__":
    tool, given, source, target = sys.argv[1:]
    {"duckdb": with_duckdb, "polars": with_polars}[tool](json.loads(given), source, target)
