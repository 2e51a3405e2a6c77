"""Too little room, too little memory, and sources that cannot be read to their end."""

import os
import re
import signal

from faults import MOUNT, FaultTest, Stream, numbers

FIRST = "CREATE TABLE t (n int, g varchar(100)); INSERT t VALUES (0, '')"
# Too few rows to be written ahead of their commit, so they gather in the engine's log.
BATCH = f"INSERT t SELECT n, CONCAT(NEWID(), NEWID()) FROM {numbers(5)}"
BATCHES = f"{BATCH}\nGO\nPRINT 'stored'\nGO\n" * 5
COUNT = "SELECT COUNT(*) AS n FROM t"


class Shortages(FaultTest):
    def setUp(self):
        super().setUp()
        self.call("sql", FIRST)

    def assert_usable_with(self, count):
        self.assertEqual(self.rows(f"INSERT t VALUES (1, ''); {COUNT}"), [(count + 1,)])

    def test_a_checkpoint_that_meets_a_full_disk_loses_no_commit(self):
        with self.fault("full:1", "data.duckdb"):
            status, output, errors = self.attempt("sql", f":on error ignore\n{BATCHES}{COUNT}")
        self.assertIn("No space left on device", errors)
        self.assertEqual((status, output), (1, ""))
        stored = errors.partition("No space left")[0].count("stored\n")
        self.assertGreater(stored, 0)
        self.assert_usable_with(1 + 100_000 * stored)

    def test_a_drop_that_meets_a_full_disk_leaves_the_table_its_blocks(self):
        self.call("sql", BATCH)
        with self.fault("once:2", "data.duckdb.wal"):
            errors = self.errors("sql", "CREATE TABLE u (n int)\nGO\nDROP TABLE t")
        self.assertIn("No space left", errors)
        self.assert_usable_with(100_001)
        self.assert_blocks_are_sound()

    def test_a_server_whose_checkpoint_fails_ends_and_says_why(self):
        self.environment["KONTOR_ADMIN_PASSWORD"] = "Shortage 1!"
        with self.fault("full:1", "data.duckdb"):
            server = self.start("serve", "--tds-port", "0", "--pg-port", "0", "--http-port", "0")
        Stream(server.stderr.fileno()).until("The certificate is")
        stored = self.errors("sql", BATCHES).count("stored\n")
        self.assertIn("No space left on device", self.finish(server, 1)[1])
        self.assert_usable_with(1 + 100_000 * stored)

    def test_a_full_warehouse_can_be_read(self):
        with self.fault("full:1"):
            self.assertEqual(self.rows(COUNT), [(1,)])
            self.assertIn("No space left", self.errors("sql", "INSERT t VALUES (1, '')"))
        self.assert_usable_with(1)

    def test_too_little_memory(self):
        huge = f"""INSERT t (n)
                   SELECT LEN(STRING_AGG(CONCAT(CAST(n AS varchar(max)), SPACE(200)), ''))
                   FROM {numbers(6)} GROUP BY n % 2"""
        self.assertIn("not enough memory", self.errors("sql", huge, "--memory", "32MB"))
        self.assert_usable_with(1)

    def test_too_little_memory_for_a_checkpoint(self):
        errors = self.attempt("sql", BATCHES, "--memory", "32MB", "--threads", "2")[2]
        self.assertEqual(bool(re.search("not enough memory", errors)), "error" in errors, errors)
        self.assert_usable_with(1 + 100_000 * errors.count("stored\n"))

    def test_a_file_that_cannot_be_read_to_its_end(self):
        self.write("files/rows.bad", "1,text\n" * 3_000_000)
        for reads in (1, 3):
            with self.fault(f"read:{reads}"):
                errors = self.errors(
                    "sql", "COPY INTO t FROM 'https://files.example/rows.bad'", *MOUNT
                )
            self.assertRegex(errors, "rows.bad.*Input/output error")
        self.assert_usable_with(1)

    def test_a_source_that_changes_while_it_is_read(self):
        rows = "1,text\n" * 3_000_000
        changes = {
            "shorter": lambda file: file.truncate(7_000_000),
            "longer": lambda file: (file.seek(0, os.SEEK_END), file.write(b"2,more\n")),
            "as long": lambda file: file.write(rows.replace("1", "2").encode()),
        }
        for name, change in changes.items():
            path = self.write("files/rows.bad", rows)
            with self.subTest(name), self.fault("pause:2"):
                load = self.start(
                    "sql", "COPY INTO t FROM 'https://files.example/rows.bad'", *MOUNT
                )
                os.waitpid(load.pid, os.WUNTRACED)
                with path.open("r+b") as file:
                    change(file)
                load.send_signal(signal.SIGCONT)
                self.assertRegex(self.finish(load, 1)[1], "rows.bad.*(shrank|changed) while")
        self.assert_usable_with(1)
