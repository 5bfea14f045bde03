"""PyArrow's reader feeding ADBC's bulk load."""

import adbc_driver_sqlite.dbapi as adbc
import pyarrow as pa

from peers import run
from peers.arrow_csv import read_orders
from schema import DATABASE


def to_sqlite(data: str, out: str) -> None:
    # Read in the types that SQLite stores, which spares converting twice.
    text, real = pa.string(), pa.float64()
    orders = read_orders(data, order_date=text, updated_at=text, unit_price=real, discount=real)
    with adbc.connect(f"{out}/{DATABASE}") as database, database.cursor() as cursor:
        cursor.adbc_ingest("orders", orders, mode="append")
        database.commit()


if __name__ == "__main__":
    run(to_sqlite)
