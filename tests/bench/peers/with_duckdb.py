"""DuckDB, told the types and free to reorder rows."""

import duckdb

from peers import run
from schema import CUSTOMERS, ORDERS, Columns


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def scan(path: str, columns: Columns, options: str = "") -> str:
    dialect = "header=true, auto_detect=false, escape='\"'"
    return f"read_csv({literal(path)}, columns={columns}, {dialect}{options})"


def write(query: str, path: str) -> None:
    duckdb.execute(f"COPY ({query}) TO {literal(path)} (HEADER)")


def transform(data: str, out: str) -> None:
    query = f"""
        SELECT *, unit_price * quantity * (1 - coalesce(discount, 0))::DECIMAL(4,2) AS net_amount,
            country || '-' || upper(status) AS route, year(order_date) AS order_year
        FROM {scan(f"{data}/orders.csv", ORDERS)} WHERE status <> 'cancelled'
    """
    write(query, f"{out}/transformed.csv")


def dirty(data: str, out: str) -> None:
    orders = scan(f"{data}/orders_dirty.csv", ORDERS, ", store_rejects=true")
    write(f"FROM {orders}", f"{out}/good.csv")
    # There is an entry for each bad cell, and it may hold the line ends around its row.
    rejects = duckdb.execute("SELECT DISTINCT line, csv_line FROM reject_errors").fetchall()
    with open(f"{out}/rejected.csv", "w", encoding="utf-8", newline="") as file:
        file.write(",".join(ORDERS) + "\n")
        file.writelines(text.strip("\r\n") + "\n" for _, text in rejects)


def lookup(data: str, out: str) -> None:
    # A statement writes one file, and scanning twice measures faster than storing the join.
    duckdb.execute(f"""
        CREATE TEMP VIEW joined AS
        SELECT orders.*, name, segment, customers.customer_id IS NOT NULL AS found
        FROM {scan(f"{data}/orders.csv", ORDERS)} AS orders
        LEFT JOIN {scan(f"{data}/customers.csv", CUSTOMERS)} AS customers USING (customer_id)
    """)
    write("SELECT * EXCLUDE (found) FROM joined WHERE found", f"{out}/matched.csv")
    write(f"SELECT {', '.join(ORDERS)} FROM joined WHERE NOT found", f"{out}/unmatched.csv")


def aggregate(data: str, out: str) -> None:
    query = f"""
        SELECT customer_id, count(*) AS orders, sum(unit_price) AS total_price,
            max(updated_at) AS last_update
        FROM {scan(f"{data}/orders.csv", ORDERS)} GROUP BY customer_id
    """
    write(query, f"{out}/totals.csv")


def sort(data: str, out: str) -> None:
    duckdb.execute("SET preserve_insertion_order = true")
    orders = scan(f"{data}/orders.csv", ORDERS)
    write(f"FROM {orders} ORDER BY country, updated_at, order_id", f"{out}/sorted.csv")


def to_parquet(data: str, out: str) -> None:
    target = literal(f"{out}/orders.parquet")
    duckdb.execute(f"COPY (FROM {scan(f'{data}/orders.csv', ORDERS)}) TO {target}")


if __name__ == "__main__":
    duckdb.execute("SET preserve_insertion_order = false")
    run(transform, dirty, lookup, aggregate, sort, to_parquet)
