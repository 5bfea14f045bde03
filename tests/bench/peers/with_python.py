"""Python's standard library, with one connection for all the files."""

import csv
import os
import sqlite3

from peers import run
from schema import DATABASE, ORDERS


def many_files(_data: str, out: str) -> None:
    cells = ", ".join(["nullif(?, '')"] * len(ORDERS))
    database = sqlite3.connect(f"{out}/{DATABASE}")
    for name in sorted(os.listdir(f"{out}/inbox")):
        with open(f"{out}/inbox/{name}", encoding="utf-8", newline="") as file:
            rows = csv.reader(file)
            next(rows)
            database.executemany(f"INSERT INTO orders VALUES ({cells})", rows)
        database.commit()
        os.rename(f"{out}/inbox/{name}", f"{out}/processed/{name}")
    database.close()


if __name__ == "__main__":
    run(many_files)
