"""The columns of the benchmark's files and tables, as SQL types."""

from typing import Any

Columns = dict[str, str]

ORDERS: Columns = {
    "order_id": "BIGINT",
    "customer_id": "INTEGER",
    "order_date": "DATE",
    "updated_at": "TIMESTAMP",
    "quantity": "INTEGER",
    "unit_price": "DECIMAL(10,2)",
    "discount": "DECIMAL(4,2)",
    "status": "TEXT",
    "country": "TEXT",
    "sku": "TEXT",
    "product": "TEXT",
    "comment": "TEXT",
}
TRANSFORMED = ORDERS | {"net_amount": "DECIMAL(18,4)", "route": "TEXT", "order_year": "INTEGER"}
MATCHED = ORDERS | {"name": "TEXT", "segment": "TEXT"}
TOTALS: Columns = {
    "customer_id": "INTEGER",
    "orders": "BIGINT",
    "total_price": "DECIMAL(18,2)",
    "last_update": "TIMESTAMP",
}
REJECTED = dict.fromkeys(ORDERS, "TEXT")
CUSTOMERS: Columns = {
    "customer_id": "INTEGER",
    "name": "TEXT",
    "email": "TEXT",
    "segment": "TEXT",
    "signup_date": "DATE",
}

DATABASE = "bench.db"
CREATE_ORDERS = """
    CREATE TABLE orders (
        order_id INTEGER, customer_id INTEGER, order_date TEXT, updated_at TEXT,
        quantity INTEGER, unit_price REAL, discount REAL,
        status TEXT, country TEXT, sku TEXT, product TEXT, comment TEXT
    )
"""
TYPES = {"BIGINT": "int64", "INTEGER": "int32", "TEXT": "string"}
TYPES |= {"DOUBLE": "float64", "BOOLEAN": "bool"}


def reader(path: str | list[str], columns: Columns) -> dict[str, Any]:
    """Return weir's source for a file with these columns."""
    types = {name: TYPES.get(kind, kind.lower()) for name, kind in columns.items()}
    return {"name": "read", "type": "flat_file_source", "path": path, "columns": types}
