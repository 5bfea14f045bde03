"""python -m peers.formats TOOL FROM TO: converts the orders between CSV and another format."""

import csv
import sys

from schema import ORDERS


def with_duckdb(source: str, target: str) -> None:
    import duckdb

    as_csv = """auto_detect=false, header=true, quote='"', escape='"'"""
    options = as_csv if source.endswith("csv") else "format='auto'"
    reader = "read_csv" if source.endswith("csv") else "read_json"
    forms = {"csv": "format csv", "jsonl": "format json", "json": "format json, array true"}
    forms["parquet"] = "format parquet"
    query = f"from {reader}('{source}', columns={ORDERS}, {options})"
    if source.endswith("parquet"):
        query = f"from read_parquet('{source}')"
    duckdb.sql(f"copy ({query}) to '{target}' ({forms[target.rpartition('.')[2]]})")


def with_polars(source: str, target: str) -> None:
    """Dates and decimals stay as they are found, which spares it some work that weir does."""
    import polars

    if source.endswith("xlsx"):
        polars.read_excel(source, engine="calamine").write_csv(target)
    elif source.endswith("jsonl"):
        polars.scan_ndjson(source).sink_csv(target)
    elif target.endswith("jsonl"):
        polars.scan_csv(source).sink_ndjson(target)
    else:
        polars.read_csv(source).write_excel(target)


def with_lxml(source: str, target: str) -> None:
    from lxml import etree

    if source.endswith("xml"):
        with open(target, "w", newline="") as out:
            writer = csv.writer(out)
            writer.writerow(ORDERS)
            for _, row in etree.iterparse(source, tag="row"):
                writer.writerow([cell.text for cell in row])
                row.clear()
        return
    with open(source, newline="") as rows, etree.xmlfile(target) as xml, xml.element("rows"):
        for values in csv.DictReader(rows):
            row = etree.Element("row")
            for name, value in values.items():
                if value:
                    etree.SubElement(row, name).text = value
            xml.write(row)


if __name__ == "__main__":
    tool = {"duckdb": with_duckdb, "polars": with_polars, "lxml": with_lxml}[sys.argv[1]]
    tool(sys.argv[2], sys.argv[3])
