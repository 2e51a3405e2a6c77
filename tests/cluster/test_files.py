"""The files that the workers write for other programs: lake tables and exports."""

import gzip

from clusters import ClusterTest
from program import numbers
from test_tables import EVERY_TYPE

SPARK = ("--dialect", "spark")
EMBEDDED = ("--warehouse", "embedded")
AWKWARD = r"""
    CREATE TABLE t (n int, s string, d decimal(9,3), f double, b boolean, day date, at timestamp);
    INSERT INTO t VALUES
        (1, 'a,"b\\|$é', -0.5, 1e10, true, DATE '0001-01-01', TIMESTAMP '2024-01-02 03:04:05.67'),
        (2, '', 0, 0.1, false, DATE '2024-02-29', TIMESTAMP '1999-12-31 00:00:00'),
        (3, ' x', NULL, NULL, NULL, NULL, NULL), (NULL, NULL, NULL, NULL, NULL, NULL, NULL);
"""


def contents(folder):
    """Of each folder below it, the bytes of its files."""
    found = {}
    for file in sorted(folder.rglob("*")):
        name = file.relative_to(folder)
        if file.is_file() and not any(part[0] in "._" for part in name.parts):
            data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
            found.setdefault(str(name.parent), []).append(data)
    return found


class LakeTables(ClusterTest):
    def test_the_workers_write_parquet_that_the_embedded_engine_reads(self):
        self.init()
        script = f"""
            CREATE TABLE t (n int, at timestamp, day string);
            INSERT INTO t
            VALUES (1, TIMESTAMP '2024-01-02 03:04:05.678901', 'a/é'), (2, NULL, NULL);
            CREATE TABLE lake USING parquet PARTITIONED BY (day) LOCATION '{self.folder}/lake'
            AS SELECT * FROM t"""
        self.call("sql", script, *SPARK)
        files = list((self.folder / "lake").glob("day=*/*"))
        self.assertEqual([b"org.apache.spark" in file.read_bytes() for file in files], [True] * 2)
        read = f"SELECT * FROM parquet.`{self.folder}/lake` ORDER BY n"
        self.assertEqual(
            self.rows(read, *SPARK, *EMBEDDED), self.rows("SELECT * FROM t ORDER BY n", *SPARK)
        )

    def test_each_worker_writes_its_own_text(self):
        self.init(f"SELECT n INTO source FROM {numbers(5)}; INSERT source SELECT -n FROM source")
        script = f"""CREATE TABLE lake USING csv OPTIONS (header 'true')
            LOCATION '{self.folder}/lake' AS SELECT * FROM source;
            SELECT count(*), sum(n) FROM lake"""
        self.assertEqual(self.rows(script, *SPARK), [(200_000, 0)])
        self.assertGreater(len(contents(self.folder / "lake")["."]), 1)

    def test_text_has_the_embedded_engines_bytes(self):
        self.init()
        tables = [
            (r"ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' ESCAPED BY '\\'", "*"),
            ("STORED AS TEXTFILE PARTITIONED BY (b)", "*"),
            ("USING csv OPTIONS (header 'true', multiLine 'true')", "n, s || '\\n' AS s, at"),
            ("USING csv OPTIONS (sep '||', escape '\"', compression 'gzip')", "*"),
            ("USING csv", "s"),
        ]
        for side, words in (("ours", ()), ("theirs", EMBEDDED)):
            creates = (
                f"CREATE TABLE f{i} {form} LOCATION '{self.folder}/{side}/{i}' "
                f"AS SELECT {columns} FROM t;"
                for i, (form, columns) in enumerate(tables)
            )
            self.call("sql", AWKWARD + "".join(creates), *SPARK, *words)
        self.assertEqual(len(contents(self.folder / "theirs")), 7)
        self.assertEqual(contents(self.folder / "ours"), contents(self.folder / "theirs"))
        split = "CREATE TABLE g ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' AS SELECT * FROM t"
        self.assertIn("Give the table ESCAPED BY", self.errors("sql", split, *SPARK))


class Exports(ClusterTest):
    def export(self, name, options, query, *words):
        script = f"""
            CREATE EXTERNAL DATA SOURCE {name} WITH (LOCATION = '{self.folder}');
            CREATE EXTERNAL FILE FORMAT {name} WITH (FORMAT_TYPE = {options});
            CREATE EXTERNAL TABLE {name}
            WITH (LOCATION = '{name}', DATA_SOURCE = {name}, FILE_FORMAT = {name}) AS {query};
            SELECT @@ROWCOUNT"""
        return self.rows(script, *words)[0][0], contents(self.folder / name)["."]

    def test_every_type_reads_back(self):
        self.init(EVERY_TYPE)
        self.call("sql", EVERY_TYPE, *EMBEDDED)
        text = "DELIMITEDTEXT, FORMAT_OPTIONS (STRING_DELIMITER = '\"', FIRST_ROW = 2)"
        exact = "SELECT id, a, b, c, d, e, f, g, h, k, l, m, n, o, p, q, r, s FROM kinds"
        self.assertEqual(
            self.export("ours", text, exact), self.export("theirs", text, exact, *EMBEDDED)
        )
        for name, options, columns, sign in (
            ("floats", text, "id, i, j", b"1.5E-30"),
            (
                "parquet",
                "PARQUET",
                "id, a, b, c, d, e, f, g, h, i, j, k, l, m, n, p",
                b"org.apache.spark",
            ),
            ("orc", "ORC", "id, a, b, c, d, e, f, g, h, i, j, k, l, m", b"ORC"),
        ):
            with self.subTest(name):
                query = f"SELECT {columns} FROM kinds"
                count, files = self.export(name, options, query)
                self.assertEqual(count, 3)
                self.assertIn(sign, files[0])
                self.assertCountEqual(self.rows(f"SELECT * FROM {name}"), self.rows(query))

    def test_each_worker_writes_a_file_with_its_header(self):
        self.init(f"SELECT n INTO source FROM {numbers(5)}; INSERT source SELECT -n FROM source")
        text = "DELIMITEDTEXT, FORMAT_OPTIONS (FIRST_ROW = 2)"
        count, files = self.export("many", text, "SELECT n FROM source")
        self.assertEqual(count, 200_000)
        self.assertGreater(len(files), 1)
        self.assertEqual(
            [(file[:3], file.count(b"n")) for file in files], [(b"n\r\n", 1)] * len(files)
        )
        self.assertEqual(self.rows("SELECT COUNT(*), SUM(n) FROM many"), [(200_000, 0)])
        self.assertEqual(
            self.export("none", text, "SELECT n FROM source WHERE n > 1e6"), (0, [b"n\r\n"])
        )
