"""PyArrow. Its CSV writer has one thread, so each batch is formatted in a pool."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from decimal import Decimal
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from peers import run
from peers.arrow_csv import read_orders


def transform_batch(batch: pa.RecordBatch, header: bool) -> pa.Buffer:
    kept = batch.filter(pc.not_equal(batch["status"], "cancelled"))
    discount = kept["discount"].fill_null(Decimal(0))
    gross = pc.multiply(kept["unit_price"], kept["quantity"])
    derived = {
        "net_amount": pc.multiply(gross, pc.subtract(Decimal(1), discount)),
        "route": pc.binary_join_element_wise(kept["country"], pc.utf8_upper(kept["status"]), "-"),
        "order_year": pc.year(kept["order_date"]),
    }
    for name, column in derived.items():
        kept = kept.append_column(name, column)
    text = pa.BufferOutputStream()
    csv.write_csv(kept, text, csv.WriteOptions(include_header=header))
    return text.getvalue()


def transform(data: str, out: str) -> None:
    threads = pa.cpu_count()
    pending: deque[Future[pa.Buffer]] = deque()
    with ThreadPoolExecutor(threads) as pool, open(f"{out}/transformed.csv", "wb") as file:
        for number, batch in enumerate(read_orders(data)):
            pending.append(pool.submit(transform_batch, batch, number == 0))
            if len(pending) > 2 * threads:
                file.write(pending.popleft().result())
        for text in pending:
            file.write(text.result())


def to_parquet(data: str, out: str) -> None:
    """A second thread writes each row group while the next is read."""
    orders = read_orders(data)
    repeating = ["order_date", "quantity", "discount", "status", "country", "product"]
    options = {"use_dictionary": repeating, "store_decimal_as_integer": True}
    pending: deque[Future[None]] = deque()
    with (
        parquet.ParquetWriter(f"{out}/orders.parquet", orders.schema, **options) as writer,
        ThreadPoolExecutor(1) as pool,
    ):
        while batches := list(islice(orders, 4)):
            pending.append(pool.submit(writer.write_table, pa.Table.from_batches(batches)))
            if len(pending) > 2:
                pending.popleft().result()
        for written in pending:
            written.result()


if __name__ == "__main__":
    run(transform, to_parquet)
