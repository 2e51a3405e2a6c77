"""What a cluster's warehouse does with its files."""

import shutil
from decimal import Decimal

from clusters import ROOT, ClusterTest
from program import numbers

EVERY_TYPE = """
    CREATE TABLE kinds (id int IDENTITY, a bit, b tinyint, c smallint, d bigint, e decimal(5,2),
        f decimal(38,10), g money, h smallmoney, i real, j float, k nvarchar(max), l char(3),
        m varbinary(9), n date, o time(7), p datetime, q datetime2(7), r datetimeoffset(7),
        s uniqueidentifier, t xml);
    INSERT kinds VALUES
        (1, 255, -32768, -9223372036854775807, -999.99, -9999999999999999999999999999.9999999999,
         -922337203685477.5807, 214748.3647, 1.5e-30, -1.7e308, N'Größe 😀 ''\\', 'a', 0x00FF00,
         '0001-01-01', '23:59:59.9999999', '1753-01-01 00:00:00.003',
         '9999-12-31 23:59:59.9999999', '0001-01-01 00:00:00.0000001 -14:00',
         'FFFFFFFF-0000-1111-2222-F33333333333', '<a b="c"/>'),
        (0, 0, 0, 0, 0, 0, 0, 0, 0, 0, '', '', 0x, '1582-10-10', '00:00', '99991231', '00010101',
         '9999-12-31 23:59:59.9999999 +14:00', '00000000-0000-0000-0000-000000000000', '');
    INSERT kinds DEFAULT VALUES;
"""


class Tables(ClusterTest):
    def test_every_type_comes_back_from_the_workers(self):
        script = (
            EVERY_TYPE
            + """SELECT * INTO copied FROM kinds;
            SELECT * FROM kinds ORDER BY id; SELECT * FROM copied ORDER BY id"""
        )
        self.init()
        self.assertEqual(self.rows(script), self.rows(script, "--warehouse", "embedded"))

    def test_only_touched_files_are_rewritten(self):
        self.init("CREATE TABLE t (k int, v int); INSERT t VALUES (1, 0), (2, 0)")
        first = self.data_files()
        self.call("sql", "INSERT t VALUES (3, 0), (4, 0)")
        second = self.data_files() - first
        self.call("sql", "INSERT t VALUES (5, 0), (6, 0)")
        before = self.data_files()
        self.call("sql", "UPDATE t SET v = k WHERE k IN (1, 6)")
        self.assertEqual(self.data_files() & before, second)
        before = self.data_files()
        rows = self.rows("DELETE t WHERE k = 3; SELECT * FROM t")
        self.assertEqual(rows, [(1, 1), (2, 0), (4, 0), (5, 0), (6, 6)])
        self.assertEqual(before - self.data_files(), second)
        self.call("sql", "TRUNCATE TABLE t")
        self.assertEqual((self.data_files(), self.work_files()), (set(), []))

    def test_a_transaction_of_several_statements_rolls_back(self):
        self.init("CREATE TABLE t (k int, v int); INSERT t VALUES (1, 0), (2, 0)")
        before = self.data_files()
        script = """
            SELECT k INTO #kept FROM t;
            BEGIN TRANSACTION;
            MERGE t USING (VALUES (1), (3)) AS s (k) ON t.k = s.k
            WHEN MATCHED THEN UPDATE SET v = 7 WHEN NOT MATCHED THEN INSERT VALUES (s.k, 8)
            WHEN NOT MATCHED BY SOURCE THEN DELETE;
            DROP TABLE #kept;
            SELECT * FROM t ORDER BY k;
            ROLLBACK;
            SELECT t.* FROM t JOIN #kept ON #kept.k = t.k ORDER BY t.k;
            BEGIN TRY
                BEGIN TRANSACTION; INSERT t VALUES (9, 9); UPDATE t SET v = 1 / v;
            END TRY
            BEGIN CATCH SELECT ERROR_NUMBER() AS number, XACT_STATE() AS state; ROLLBACK; END CATCH
        """
        self.assertEqual(self.rows(script), [(1, 7), (3, 8), (1, 0), (2, 0), (8134, -1)])
        self.assertEqual((self.data_files(), self.work_files()), (before, []))

    def test_small_files_are_compacted(self):
        self.init()
        script = """CREATE TABLE t (k int IDENTITY, v int); DECLARE @i int = 0;
            WHILE @i < 60 BEGIN INSERT t VALUES (@i); SET @i += 1; END; SELECT * FROM t"""
        self.assertEqual(self.rows(script), [(i + 1, i) for i in range(60)])
        self.assertLess(len(self.data_files()), 24)
        self.call("sql", "DBCC SHRINKDATABASE (kontor)")
        self.assertEqual(len(self.data_files()), 1)

    def test_a_hashed_table_is_clustered_and_joins_a_replicated_one(self):
        self.init(f"SELECT n, n % 7 AS k INTO source FROM {numbers(5)}")
        before = self.data_files()
        self.call("sql", "CREATE TABLE facts WITH (DISTRIBUTION = HASH(k)) AS SELECT * FROM source")
        found = []
        for file in self.data_files() - before:
            read = f"SELECT c2 FROM parquet.`{file}`"
            keys = self.rows(read, "--dialect", "spark", "--warehouse", "embedded")
            self.assertTrue(keys == sorted(keys))
            found += set(keys)
        self.assertCountEqual(found, [(k,) for k in range(7)])
        script = """
            CREATE TABLE kinds (k int, name char(1)) WITH (DISTRIBUTION = REPLICATE);
            INSERT kinds VALUES (0, 'a'), (1, 'A');
            UPDATE facts SET k = 0 WHERE n = 2;
            SELECT COUNT(*) FROM facts JOIN kinds ON kinds.k = facts.k GROUP BY name"""
        self.assertEqual(self.rows(script), [(sum(n % 7 < 2 for n in range(10**5)) + 1,)])

    def test_a_load_numbers_rows_in_file_order_and_counts_its_rejects(self):
        self.write("data/a.csv", "1\nbad\n2\n")
        self.write("data/b.csv", "".join(f"{n}\n" for n in range(3, 2001)))
        self.init()
        script = f"""CREATE TABLE t (id int IDENTITY, n int);
            COPY INTO t (n) FROM '{self.folder}/data/' WITH (MAXERRORS = 1);
            SELECT COUNT(*), SUM(ABS(id - n)) FROM t;
            SELECT COUNT(*) FROM sys.dm_rejected_rows;
            SELECT status, bytes_processed FROM sys.dm_pdw_dms_external_work WHERE length = 8"""
        self.assertEqual(self.rows(script), [(2000, 0), (1,), ("Done", 8)])

    def test_a_package_looks_up_the_rows_of_a_flat_file(self):
        self.write("rates.csv", "1.25,ABX,2000-01-02,7\n2.5,CDX,2000-01-01,8\n")
        self.init("""
            CREATE TABLE rates (rate decimal(9,4), currency_key int, day_key int, amount int);
            CREATE TABLE currencies (currency_key int, code varchar(3));
            CREATE TABLE days (day_key int, day date);
            INSERT currencies VALUES (1, 'ABX'), (2, 'CDX');
            INSERT days VALUES (10, '20000101'), (20, '20000102')""")
        self.call("run", ROOT / "bench/packages/lookups.dtsx", "--mount", f"C:\\data={self.folder}")
        self.assertEqual(
            self.rows("SELECT * FROM rates"),
            [(Decimal("1.25"), 1, 20, 7), (Decimal("2.5"), 2, 10, 8)],
        )

    def test_check_tells_what_the_run_refuses(self):
        start = """CREATE TABLE t (n int); INSERT t VALUES (1), (2), (3);
            GO
            CREATE FUNCTION grown(@n int) RETURNS int
            BEGIN WHILE @n < 9 SET @n *= 2; RETURN @n END
            GO
            """
        self.write("result.sql", start + "SELECT TOP 2 dbo.grown(n) FROM t ORDER BY n DESC")
        self.write("filter.sql", start + "SELECT n FROM t WHERE dbo.grown(n) = 12")
        self.write("write.sql", start + "UPDATE t SET n = dbo.grown(n)")
        self.call("check", ".")
        reports = self.call("check", ".", "--cluster", "--format", "csv", status=1)[0]
        refused = [line.split(",")[0] for line in reports.splitlines() if "on a cluster" in line]
        self.assertEqual([name.lstrip("./") for name in refused], ["filter.sql", "write.sql"])
        self.init()
        self.call("check", "write.sql", status=1)
        self.assertEqual(self.records("run", "result.sql"), [{"column_1": 12}, {"column_1": 16}])
        self.assertIn("on a cluster", self.errors("sql", "UPDATE t SET n = dbo.grown(n)"))


class Moves(ClusterTest):
    def test_there_and_back_again(self):
        self.call("sql", EVERY_TYPE + "\nGO\nCREATE PROCEDURE show AS SELECT * FROM kinds")
        lake = "CREATE TABLE lake PARTITIONED BY (day) STORED AS PARQUET AS SELECT 5 n, 'a' day"
        self.call("sql", lake, "--dialect", "spark")
        look = "EXEC show; SELECT * FROM lake; SELECT IDENT_CURRENT('kinds')"
        expected = self.rows(look)
        said = self.call("move", "there", "--cluster", self.address, "--storage", "shared")[1]
        checksum = next(line for line in said.splitlines() if "kinds: 3 rows, checksum" in line)
        self.assertEqual(self.rows(look, "--warehouse", "there"), expected)
        self.assertEqual(len(list(self.folder.glob("shared/lake/*/day=a/*.parquet"))), 1)

        shutil.copytree(self.folder / "there", self.folder / "twin", symlinks=True)
        self.assertIn("this is a copy", self.errors("sql", "SELECT 1", "--warehouse", "twin"))

        self.assertIn(checksum, self.call("move", "back", "--warehouse", "there")[1])
        self.call("backup", "saved", "--warehouse", "there")
        shutil.rmtree(self.folder / "shared")
        self.assertIn("does not lead", self.errors("sql", "SELECT 1", "--warehouse", "there"))
        self.call("restore", "saved", "--warehouse", "restored")
        for warehouse in ("back", "restored"):
            self.assertEqual(self.rows(look, "--warehouse", warehouse), expected)

    def test_nothing_is_overwritten(self):
        self.call("init")
        self.assertIn("already", self.errors("init", "--cluster", self.address))
        kept = self.write("full/kept", "mine")
        self.assertIn("not empty", self.errors("move", "full"))
        words = ("move", "new", "--cluster", self.address, "--storage")
        self.assertIn("not empty", self.errors(*words, "full"))
        self.assertIn("shared file system", self.errors(*words, "s3://bucket/tables"))
        self.assertIn("inside", self.errors("move", "warehouse/inner"))
        self.assertEqual(kept.read_text(), "mine")
        self.assertFalse((self.folder / "new").exists())
