import os
import subprocess
import unittest

from flows import Flows


def source(path="in.parquet", **keys):
    return {"type": "parquet_source", "path": path, **keys}


class Parquet(Flows):
    def by_duckdb(self, query, path="in.parquet"):
        (self.folder / path).parent.mkdir(exist_ok=True)
        copy = {"type": "execute_sql", "connection": "db", "sql": f"copy ({query}) to '{path}'"}
        self.task(copy, connections={"db": {"type": "duckdb", "path": "scratch.duckdb"}})

    def test_every_type(self):
        self.round_trip("parquet", "all.parquet", ["\x01"])

    def test_types_need_no_declaring(self):
        uuid = "123e4567-e89b-12d3-a456-426614174000"
        self.by_duckdb(
            f"""select 1.50 as d, '{uuid}'::uuid as u, [1, null] as l, {{'a': 'é'}} as s,
                           interval 2 days as i, date '2026-03-02' as day, null::int as n"""
        )
        expected = ["1.50", uuid, "[1,null]", '{"a":"é"}', "2 days", "2026-03-02", None]
        self.assertEqual(self.rows(source(on_error="redirect")), [expected])

    def test_many_rows_keep_their_order(self):
        write = {"type": "parquet_destination", "path": "in.parquet", "compression": "zstd"}
        self.flow({"type": "generator_source", "rows": 400_000}, write)
        self.flow(source(), {"type": "flat_file_destination", "path": "out.csv"})
        self.assertEqual(self.read("out.csv").split()[1:], [str(n + 1) for n in range(400_000)])

    def test_no_rows_keep_their_columns(self):
        write = {"type": "parquet_destination", "path": "in.parquet"}
        self.flow({"type": "generator_source", "rows": 0}, write)
        self.flow(source(), {"type": "flat_file_destination", "path": "out.csv"})
        self.assertEqual(self.read("out.csv"), "n\n")

    def test_a_value_that_would_change_is_a_bad_row(self):
        self.by_duckdb(
            """from (values (1, 1.5, date '2026-03-02'), (300, 1, null), (3, 1.25, null),
                                       (4, 1, date 'infinity')) t("Order ID", price, day)"""
        )
        columns = {"order_id": "int8", "price": "decimal(3,1)", "day": "date"}
        keys = {"on_error": "redirect", "on_truncation": "redirect"}
        self.assertEqual(self.rows(source(columns=columns, **keys)), [[1, "1.5", "2026-03-02"]])
        causes = [
            (row["order_id"], row["error_column"], row["error_line"]) for row in self.bad_rows
        ]
        self.assertEqual(causes, [("300", "order_id", 2), ("3", "price", 3), ("4", "day", 4)])
        self.fails(source(columns=columns), "in.parquet, row 2")

    def test_several_files_are_matched_by_name(self):
        self.by_duckdb("select 1 as a, 'x' as b", "1.parquet")
        self.by_duckdb("select 'y' as B, 2 as A", "2.parquet")
        rows = self.rows(source("?.parquet", file_column="file", on_error="redirect"))
        self.assertEqual(
            [[a, b, name[-9:]] for a, b, name in rows],
            [[1, "x", "1.parquet"], [2, "y", "2.parquet"]],
        )
        self.by_duckdb("select '007' as a, 'z' as b", "3.parquet")
        self.fails(source("?.parquet"), "'a' is string, and the first file's is int32")
        declared = source("?.parquet", columns={"a": "string"}, on_error="redirect")
        self.assertEqual(self.rows(declared), [["1"], ["2"], ["007"]])
        self.by_duckdb("select 3 as a", "3.parquet")
        self.fails(source("?.parquet"), "3.parquet: it has no column 'b'")
        self.by_duckdb("select 3 as a, 'z' as b, 0 as c", "3.parquet")
        self.fails(source("?.parquet"), "more columns")

    def test_a_path_is_only_a_path(self):
        self.by_duckdb("select 1 as year", "year=2026/a1.parquet")
        write = {"type": "parquet_destination", "path": "year=2026/a[1]'.parquet"}
        self.flow({"type": "generator_source", "rows": 2}, write | {"columns": {"year": "n"}})
        self.by_duckdb("select 9 as year", "year=2026/a1''.parquet")
        self.assertEqual(self.rows(source(write["path"], on_error="redirect")), [[1], [2]])

    def test_a_damaged_file_is_named(self):
        self.by_duckdb("select md5(range::text) as v from range(300000)")
        whole = (self.folder / "in.parquet").read_bytes()
        for damaged in b"", b"a,b\n1,2\n", whole[:-100]:
            (self.folder / "in.parquet").write_bytes(damaged)
            self.fails(source(), "in.parquet", code=2)
        middle = len(whole) // 2
        (self.folder / "in.parquet").write_bytes(
            whole[:middle] + bytes(middle - 2000) + whole[-2000:]
        )
        self.fails(source(), "in.parquet")

    def test_a_failed_flow_leaves_the_old_file(self):
        self.write("out.parquet", "old")
        write = {"type": "parquet_destination", "path": "out.parquet", "if_exists": "overwrite"}
        late = {"type": "derived_column", "columns": {"x": "1 / (n - 250000)"}}
        self.flow({"type": "generator_source", "rows": 300_000}, late, write, code=1)
        self.write("in.csv", "t\n9999-12-31 00:00:00\n")
        read = {"type": "flat_file_source", "path": "in.csv", "columns": {"t": "timestamp(7)"}}
        self.flow(read, write, code=1)
        self.assertIn("1678 to 2261", self.log)
        self.flow(read, write | {"columns": {"a": "t", "A": "t"}}, code=2)
        self.assertIn("letter case", self.log)
        self.assertEqual([file.read_text() for file in self.folder.glob("*.parquet*")], ["old"])


@unittest.skipUnless("WEIR_TEST_ARROW" in os.environ, "the arrow lane runs these")
class PyArrow(Flows):
    def python(self, code):
        start = "import pyarrow as pa, pyarrow.parquet as pq; from decimal import Decimal\n"
        command = [os.environ["WEIR_TEST_ARROW"] + "/bin/python", "-c", start + code]
        return subprocess.check_output(command, cwd=self.folder, text=True)

    def test_its_files_are_read_however_they_were_written(self):
        table = """pa.table({'s': pa.array(['é', None]).dictionary_encode(),
            'd': pa.array([Decimal('-1.25'), None], pa.decimal128(9, 2)),
            't': pa.array([1772446272500, None], pa.timestamp('ms')),
            'l': [[{'a': 1}], None], 'u': pa.array([255, None], pa.uint8()),
            'none': pa.nulls(2)})"""
        expected = [["é", "-1.25", "2026-03-02 10:11:12.5", '[{"a":1}]', 255, None], [None] * 6]
        for options in (
            "compression='zstd', data_page_version='2.0'",
            "compression='brotli'",
            "version='1.0'",
            "compression='lz4', row_group_size=1",
            "use_deprecated_int96_timestamps=True",
            "compression='gzip', store_decimal_as_integer=True, use_dictionary=False",
        ):
            with self.subTest(options):
                self.python(f"pq.write_table({table}, 'in.parquet', {options})")
                self.assertEqual(self.rows(source(on_error="redirect")), expected)

    def test_no_digit_is_lost(self):
        self.python(
            """pq.write_table(pa.table({'t': pa.array([123456789], pa.timestamp('ns')),
            'z': pa.array([123456789], pa.timestamp('ns', 'Europe/Paris')),
            'd': pa.array([Decimal('1' * 40)], pa.decimal256(40, 0))}), 'in.parquet')"""
        )
        self.fails(source(), "more than 38 digits", code=2)
        self.fails(source(columns={"t": "timestamp(7)"}), "cannot hold it exactly")
        self.fails(source(columns={"z": "timestamptz"}), "cannot hold it exactly")
        text = source(columns={"t": "string"}, on_error="redirect")
        self.assertEqual(self.rows(text), [["1970-01-01 00:00:00.123456789"]])
        text = source(columns={"z": "string"}, on_error="redirect")
        self.assertEqual(self.rows(text), [["1970-01-01 00:00:00.123456789+00"]])

    def test_an_int96_keeps_its_nanoseconds_and_its_years(self):
        self.python(
            """pq.write_table(pa.table({'t': pa.array([123456789], pa.timestamp('ns')),
            'far': pa.array([253370764800], pa.timestamp('s'))}), 'in.parquet',
            use_deprecated_int96_timestamps=True)"""
        )
        self.fails(source(), "column 't'")
        read = source(columns={"t": "string", "far": "timestamp"}, on_error="redirect")
        expected = ["1970-01-01 00:00:00.123456789", "9999-01-01 00:00:00"]
        self.assertEqual(self.rows(read), [expected])

    def test_names_keep_their_case_and_a_nested_decimal_its_digits(self):
        self.python(
            """long = pa.array([[Decimal('1' * 40)]], pa.list_(pa.decimal256(50, 1)))
pq.write_table(pa.table([long, [1], [2], [3]], names=['l', 'a', 'A', 'a_1']), 'in.parquet')"""
        )
        self.fails(source(), "'l' has more than 38 digits", code=2)
        read = source(columns=dict.fromkeys(["A", "a_1", "a"], "int8"), on_error="redirect")
        self.assertEqual(self.rows(read), [[2, 3, 1]])

    def test_it_reads_ours_with_their_types(self):
        self.round_trip("parquet", "all.parquet", [])
        code = (
            "t = pq.read_table('all.parquet'); print(*t.schema.types, *t[7][:2], t[14][0], sep='|')"
        )
        self.assertEqual(
            self.python(code).strip().split("|"),
            [
                "int32",
                "bool",
                "int8",
                "int64",
                "uint64",
                "float",
                "double",
                "decimal128(38, 10)",
                "date32[day]",
                "time64[ns]",
                "timestamp[us]",
                "timestamp[ns]",
                "timestamp[us, tz=UTC]",
                "extension<arrow.uuid>",
                "binary",
                "string",
                "-9999999999999999999999999999.9999999999",
                "19.9000000000",
                "b'\\x00\\xff\\x10'",
            ],
        )
