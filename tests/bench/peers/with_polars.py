"""Polars, in its streaming engine."""

import polars as pl

from peers import run
from schema import ORDERS

TIMESTAMP = "%Y-%m-%dT%H:%M:%S"
NUMBERS = {
    "order_id": pl.Int64(),
    "customer_id": pl.Int32(),
    "quantity": pl.Int32(),
    "unit_price": pl.Decimal(10, 2),
    "discount": pl.Decimal(4, 2),
}


def dates(strict: bool) -> dict[str, pl.Expr]:
    """Parsing text with a given format is faster than the scanner's own date parsing."""
    return {
        "order_date": pl.col("order_date").str.to_date("%Y-%m-%d", strict=strict),
        "updated_at": pl.col("updated_at").str.to_datetime(TIMESTAMP, strict=strict),
    }


def scan_orders(data: str) -> pl.LazyFrame:
    types = {name: NUMBERS.get(name, pl.String()) for name in ORDERS}
    return pl.scan_csv(f"{data}/orders.csv", schema=types).with_columns(**dates(strict=True))


def write(out: str, **frames: pl.LazyFrame) -> None:
    """Run the sinks together, so that they share one scan."""
    sinks = [
        frame.sink_csv(
            f"{out}/{name}.csv", datetime_format=TIMESTAMP, maintain_order=False, lazy=True
        )
        for name, frame in frames.items()
    ]
    pl.collect_all(sinks, engine="streaming")


def transform(data: str, out: str) -> None:
    # A product keeps only the larger scale of its factors, so one of them needs all 4 places.
    price = pl.col("unit_price").cast(pl.Decimal(18, 4))
    kept = scan_orders(data).filter(pl.col("status") != "cancelled")
    transformed = kept.with_columns(
        net_amount=price * pl.col("quantity") * (1 - pl.col("discount").fill_null(0)),
        route=pl.concat_str("country", pl.col("status").str.to_uppercase(), separator="-"),
        order_year=pl.col("order_date").dt.year(),
    )
    write(out, transformed=transformed)


def dirty(data: str, out: str) -> None:
    numbers = {name: pl.col(name).cast(kind, strict=False) for name, kind in NUMBERS.items()}
    converts = [
        pl.col(name).is_null() | value.is_not_null()
        for name, value in (numbers | dates(strict=False)).items()
    ]
    text = pl.scan_csv(f"{data}/orders_dirty.csv", infer_schema=False)
    rows = text.with_columns(good=pl.all_horizontal(converts)).cache()
    good = pl.col("good")
    write(out, good=rows.filter(good).drop("good"), rejected=rows.filter(~good).drop("good"))


def lookup(data: str, out: str) -> None:
    customers = pl.scan_csv(f"{data}/customers.csv", schema_overrides={"customer_id": pl.Int32})
    reference = customers.select("customer_id", "name", "segment", found=True)
    rows = scan_orders(data).join(reference, on="customer_id", how="left").cache()
    found = pl.col("found").is_not_null()
    matched, unmatched = rows.filter(found).drop("found"), rows.filter(~found).select(*ORDERS)
    write(out, matched=matched, unmatched=unmatched)


def aggregate(data: str, out: str) -> None:
    totals = scan_orders(data).group_by("customer_id").agg(
        orders=pl.len(),
        total_price=pl.col("unit_price").sum(),
        last_update=pl.col("updated_at").max(),
    )
    write(out, totals=totals)


def sort(data: str, out: str) -> None:
    ordered = scan_orders(data).sort("country", "updated_at", "order_id")
    ordered.sink_csv(f"{out}/sorted.csv", datetime_format=TIMESTAMP, engine="streaming")


def to_parquet(data: str, out: str) -> None:
    path = f"{out}/orders.parquet"
    scan_orders(data).sink_parquet(path, compression="snappy", maintain_order=False)


if __name__ == "__main__":
    run(transform, dirty, lookup, aggregate, sort, to_parquet)
