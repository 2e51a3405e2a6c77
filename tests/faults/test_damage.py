"""Damaged files are reported, and never read as data."""

import os
import shutil
import signal
from random import Random

from faults import SPARK, FaultTest, Stream, numbers

SURVEY = "SELECT * FROM {} ORDER BY n, g"
ROWS = f"SELECT n * 7919 % 100003 AS n, CAST(NEWID() AS varchar(40)) AS g FROM {numbers(4)}"
TRIES = int(os.environ.get("KONTOR_DAMAGES", "8"))


class Damage(FaultTest):
    def setUp(self):
        super().setUp()
        self.call("sql", f"SELECT * INTO t FROM ({ROWS}) AS r")

    def assert_noticed(self, table, pattern, may_be_cut=True):
        """Each damage gives an error or, in bytes that are not used, the same answer."""
        random, intact, noticed = Random(1), self.folder / "intact", 0
        shutil.copytree(self.warehouse, intact)
        expected = self.call("sql", SURVEY.format(table))[0]
        for index in range(TRIES):
            shutil.rmtree(self.warehouse)
            shutil.copytree(intact, self.warehouse)
            (path,) = self.warehouse.glob(pattern)
            data = bytearray(path.read_bytes())
            place = random.randrange(len(data))
            if may_be_cut and index % 4 == 0:
                del data[place:]
            else:
                data[place] ^= 1 << random.randrange(8)
            path.write_bytes(data)
            status, output, errors = self.attempt("sql", SURVEY.format(table))
            with self.subTest(index=index, place=place):
                if status == 0:
                    self.assertTrue(output == expected, "other rows were read")
                else:
                    self.assertEqual(status, 1, errors)
                    self.assertRegex(
                        errors, f"damaged|{path.name}: The file (shrank|cannot be read)"
                    )
                    noticed += 1
        self.assertGreater(noticed, 0)

    def test_the_data_file(self):
        self.assert_noticed("t", "data.duckdb")

    def test_the_log_of_a_killed_process(self):
        process = self.start("sql", f"INSERT t {ROWS}; PRINT 'stored'; WAITFOR DELAY '01:00'")
        Stream(process.stderr.fileno()).until("stored")
        process.kill()
        self.finish(process, -signal.SIGKILL)
        # A log that is cut short is what a crash leaves.
        self.assert_noticed("t", "data.duckdb.wal", may_be_cut=False)

    def lake_table(self, form):
        self.call("sql", f"CREATE TABLE lake STORED AS {form} AS SELECT * FROM t", *SPARK)
        self.assert_noticed("lake", "lake/**/part-*")

    def test_parquet(self):
        self.lake_table("PARQUET")

    def test_orc(self):
        self.lake_table("ORC")

    def test_text(self):
        self.lake_table("TEXTFILE")

    def test_the_request_log_does_not_keep_tables_from_being_read(self):
        for path in self.warehouse.glob("requests*"):
            path.write_bytes(b"no database" * 1000)
        self.assertEqual(self.rows("SELECT COUNT(*) AS n FROM t"), [(10_000,)])
