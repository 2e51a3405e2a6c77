"""The command line on a warehouse that is served or in use, and backups."""

import signal
import stat
from concurrent.futures import ThreadPoolExecutor

from every_type import SETUP
from serving import FOREVER, ServerTest, Stream, fetch, scalar


class ThroughTheServer(ServerTest):
    def test_results_are_those_without_a_server(self):
        self.call("sql", SETUP)
        calls = [
            ("sql", "SELECT * FROM given; PRINT 'said'"),
            (
                "sql",
                "SELECT map('k', array(1.5)) AS m, TIMESTAMP '2024-01-01', '${v}'",
                "--dialect",
                "spark",
                "--set",
                "v=7",
                "--format",
                "jsonl",
            ),
            (
                "sql",
                "SET TIME ZONE 'Asia/Shanghai'; SELECT * FROM given",
                "--dialect",
                "postgres",
                "--format",
                "csv",
            ),
        ]

        def outputs():
            return [self.call(*words) for words in calls] + [
                self.errors("sql", "\nSELECT nope"),
                self.errors("sql", "SELECT 1", "-d", "missing"),
            ]

        served = outputs()
        self.stop()
        self.assertEqual(served, outputs())

    def test_paths_and_mounts_are_the_commands_own(self):
        self.write("data/a.csv", "1\n")
        self.write("elsewhere/b.csv", "n\n2\n")
        self.write("elsewhere/mounted/c.csv", "3\n")
        self.folder /= "elsewhere"
        self.environment["KONTOR_WAREHOUSE"] = str(self.warehouse)
        self.call("import", "b.csv", "--table", "t")
        self.call(
            "sql",
            "BULK INSERT t FROM 'C:/data/a.csv'; BULK INSERT t FROM 'D:/c.csv'",
            "--mount",
            "D:\\=mounted",
        )
        self.assertEqual(fetch(self.mssql(), "SELECT n FROM t"), [(2,), (1,), (3,)])

    def test_ctrl_c_rolls_back(self):
        process = self.start("sql", f"BEGIN TRAN; CREATE TABLE t (n int); PRINT 'begun'; {FOREVER}")
        Stream(process.stderr.fileno()).until("begun")
        process.send_signal(signal.SIGINT)
        self.assertIn("Cancelled", self.finish(process, 1)[1])
        self.call("sql", "CREATE TABLE t (n int)")

    def test_a_server_that_stops_says_so(self):
        process = self.start("sql", f"PRINT 'begun'; {FOREVER}")
        Stream(process.stderr.fileno()).until("begun")
        self.assertIn(
            "served already",
            self.errors("serve", "--tds-port", "0", "--pg-port", "0", "--http-port", "0"),
        )
        self.stop()
        self.assertIn("The server is stopping", self.finish(process, 1)[1])

    def test_without_a_server_the_second_command_waits_and_says_for_whom(self):
        self.server.kill()
        self.server.wait()
        first = self.start("run", self.write("long.sql", f"PRINT 'begun'; {FOREVER}").name)
        Stream(first.stderr.fileno()).until("begun")
        second = self.start("sql", "SELECT 7 AS n", "--format", "csv")
        Stream(second.stderr.fileno()).until(f"process {first.pid} (kontor run long.sql)")
        first.terminate()
        self.assertEqual(self.finish(second, 0)[0], "n\r\n7\r\n")


class Backups(ServerTest):
    def test_a_backup_among_writers_is_one_moment(self):
        self.call("sql", f"{SETUP}; CREATE TABLE t (id int IDENTITY, n int)")
        self.add_login("clerk", "GRANT SELECT ON t TO clerk")
        spark = self.postgres(options="-c dialect=spark", autocommit=False)
        spark.execute("CREATE TABLE lake (n int, p int) USING parquet PARTITIONED BY (p)")

        def write(n):
            spark.execute(f"INSERT INTO t (n) VALUES ({n})")
            spark.execute(f"INSERT OVERWRITE lake SELECT {n}, id FROM range(5)")
            spark.commit()

        write(1)
        with ThreadPoolExecutor(1) as pool:
            backups = pool.submit(lambda: [self.call("backup", f"backup{i}") for i in range(3)])
            for n in range(2, 100000):
                write(n)
                if backups.done():
                    break
            backups.result()
        given = self.rows("SELECT * FROM given")
        self.stop()
        for i in range(3):
            self.environment["KONTOR_WAREHOUSE"] = f"restored{i}"
            self.call("restore", f"backup{i}")
            [(last,)] = self.rows("SELECT COUNT(*) FROM t")
            self.assertEqual(self.rows("SELECT n FROM lake"), [(last,)] * 5)
        self.assertEqual(self.rows("SELECT * FROM given"), given)
        self.assertEqual(self.rows("INSERT t VALUES (0); SELECT SCOPE_IDENTITY()"), [(last + 1,)])
        self.assertTrue(
            self.rows("SELECT 1 FROM sys.dm_pdw_exec_requests WHERE command LIKE 'GRANT%'")
        )
        self.serve()
        self.assertEqual(scalar(self.postgres("clerk"), "SELECT min(n) FROM t"), 0)
        for path in (self.folder / "backup0", *(self.folder / "backup0").rglob("*")):
            self.assertEqual(stat.S_IMODE(path.stat().st_mode) & 0o077, 0, path)

    def test_a_master_key_leaves_only_under_a_password(self):
        self.call(
            "sql",
            "CREATE MASTER KEY; CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'i', "
            "SECRET = 's'",
        )
        self.assertIn("KONTOR_BACKUP_PASSWORD", self.errors("backup", "backup"))
        self.environment["KONTOR_BACKUP_PASSWORD"] = "right"
        self.call("backup", "backup")
        [key] = self.warehouse.glob("master-key-*")
        for path in (self.folder / "backup").iterdir():
            self.assertNotIn(key.read_bytes(), path.read_bytes())
        self.call("restore", "backup", "--warehouse", "restored")
        self.assertEqual((self.folder / "restored" / key.name).read_bytes(), key.read_bytes())
        self.environment["KONTOR_BACKUP_PASSWORD"] = "wrong"
        self.assertIn("password", self.errors("restore", "backup", "--warehouse", "other"))

    def test_nothing_is_overwritten_and_damage_is_found(self):
        self.add_login("clerk")
        self.call("backup", "backup")
        self.assertIn("not empty", self.errors("backup", "backup"))
        self.assertIn("not empty", self.errors("restore", "backup"))
        self.assertIn("inside", self.errors("backup", "warehouse/backup"))
        self.assertIn("no warehouse", self.errors("backup", "new", "--warehouse", "mistyped"))
        with open(self.folder / "backup/data.duckdb", "r+b") as data:
            data.seek(20000)
            data.write(b"damage")
        self.assertIn(
            "'data.duckdb' is damaged", self.errors("restore", "backup", "--warehouse", "restored")
        )
        self.assertFalse((self.folder / "restored").exists())
