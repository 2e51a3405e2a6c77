"""A hundred connections load and query at once. `make soak` keeps them at it for five minutes."""

import contextlib
import os
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor

from serving import MEMORY_FACTOR, ServerTest, fetch, scalar

SECONDS = int(os.environ.get("KONTOR_CROWD_SECONDS", "10"))
CONNECTIONS = 100
TABLES = 8
FILE_ROWS = 2000
MEMORY = 512_000_000


class Worker:
    """Does random work over one protocol, and counts what the server has acknowledged."""

    def __init__(self, number, connection):
        self.number, self.connection = number, connection
        self.random = random.Random(number)
        self.rows = self.transfers = self.lake_rows = self.requests = 0

    def table(self):
        return f"facts{self.random.randrange(TABLES)}"

    def run(self, kinds, end):
        while time.monotonic() < end:
            self.random.choice(kinds)(self)
            self.requests += 1
        return self

    def bulk_insert(self):
        fetch(
            self.connection,
            f"BULK INSERT {self.table()} FROM 'C:/data/rows.csv' WITH (FORMAT = 'CSV')",
        )
        self.rows += FILE_ROWS

    def copy(self):
        with self.connection.cursor().copy(f"COPY {self.table()} (n, word) FROM STDIN") as copy:
            copy.write("".join(f"{n}\tcopied\n" for n in range(FILE_ROWS)))
        self.rows += FILE_ROWS

    def transfer(self):
        add = "UPDATE accounts SET balance = balance {} 1 WHERE id = {}".format
        fetch(self.connection, f"BEGIN TRANSACTION; {add('-', 1)}; {add('+', 2)}; COMMIT")
        self.transfers += 1

    def undone_load(self):
        table = self.table()
        fetch(
            self.connection,
            f"BEGIN TRAN; INSERT {table} SELECT TOP 500 n, word FROM {table}; ROLLBACK",
        )

    def own_table(self):
        name = f"own{self.number}"
        made = f"CREATE TABLE {name} WITH (HEAP) AS SELECT value FROM GENERATE_SERIES(1, 3000)"
        assert (
            scalar(
                self.connection, f"DROP TABLE IF EXISTS {name}; {made}; SELECT COUNT(*) FROM {name}"
            )
            == 3000
        )

    def lake_insert(self):
        fetch(self.connection, "INSERT INTO lake VALUES (1), (2)")
        self.lake_rows += 2

    def query(self):
        assert (
            scalar(self.connection, f"SELECT COUNT(*) FROM {self.table()} WHERE n >= 0") % FILE_ROWS
            == 0
        )
        assert scalar(self.connection, "SELECT SUM(balance) FROM accounts") == 0

    def lake_query(self):
        assert scalar(self.connection, "SELECT COUNT(*) FROM lake WHERE n > 0") % 2 == 0


EVERYONE = [Worker.transfer, Worker.query, Worker.query, Worker.query]
OVER_TDS = [
    *EVERYONE * 2,
    Worker.bulk_insert,
    Worker.bulk_insert,
    Worker.undone_load,
    Worker.own_table,
]
OVER_POSTGRES = [*EVERYONE * 4, *[Worker.copy] * 4, Worker.lake_insert, Worker.lake_query]


class Crowd(ServerTest):
    options = ("--memory", str(MEMORY))

    def disk(self):
        return sum(path.stat().st_size for path in self.warehouse.glob("data.duckdb*"))

    def test_nothing_fails_and_nothing_is_lost(self):
        self.write("data/rows.csv", "".join(f"0,{n},loaded\n" for n in range(FILE_ROWS)))
        tables = (
            f"CREATE TABLE facts{i} (id bigint IDENTITY, n int, word varchar(9))"
            for i in range(TABLES)
        )
        self.call(
            "sql",
            "; ".join(tables)
            + (
                "; CREATE TABLE accounts (id int, balance int); INSERT accounts VALUES (1, "
                "0), (2, 0)"
            ),
        )
        self.call("sql", "CREATE TABLE lake (n int) USING parquet", "--dialect", "spark")
        ways = [(self.odbc, OVER_TDS), (self.postgres, OVER_POSTGRES)] * (CONNECTIONS // 2)
        workers = [
            (Worker(number, connect()), kinds) for number, (connect, kinds) in enumerate(ways)
        ]
        most_disk = 0
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            end = time.monotonic() + SECONDS
            futures = [pool.submit(worker.run, kinds, end) for worker, kinds in workers]
            while not all(future.done() for future in futures):
                with contextlib.suppress(FileNotFoundError):
                    most_disk = max(most_disk, self.disk())
                time.sleep(0.2)
            done = [future.result() for future in futures]
        with open(f"/proc/{self.server.pid}/status") as status:
            most_memory = int(re.search(r"VmHWM:\s*(\d+)", status.read())[1]) * 1024
        self.server.kill()
        self.server.wait()

        def total(count):
            return sum(getattr(worker, count) for worker in done)

        loaded = " + ".join(f"(SELECT COUNT(DISTINCT id) FROM facts{i})" for i in range(TABLES))
        found = self.rows(
            f"SELECT {loaded}, (SELECT COUNT(*) FROM lake), MAX(balance) FROM accounts"
        )
        self.assertEqual(found, [(total("rows"), total("lake_rows"), total("transfers"))])
        self.assertTrue(all(worker.requests for worker in done))
        print(
            f"{total('requests')} requests, {total('rows')} rows; at most "
            f"{most_memory >> 20} MB of memory and {most_disk >> 20} MB of disk"
        )
        self.assertLess(most_memory, 3 * MEMORY * MEMORY_FACTOR)
        self.assertLess(most_disk, 400_000_000 + 20 * total("rows"))

    def test_a_second_connection_sees_a_load_advance(self):
        with open(self.folder / "data/large.csv", "w") as file:
            file.writelines(f"{n},some words of text\n" * 1000 for n in range(6000))
        self.call("sql", "CREATE TABLE t (n int, word varchar(20))")
        watcher = self.mssql()
        load = self.start_client(
            *self.sqlcmd_words(),
            "-Q",
            "COPY INTO t FROM 'C:/data/large.csv' OPTION (LABEL = 'load')",
        )
        seen = set()
        while load.poll() is None:
            seen |= set(
                fetch(
                    watcher,
                    """SELECT w.bytes_processed FROM sys.dm_pdw_exec_requests r
                JOIN sys.dm_pdw_dms_external_work w ON w.request_id = r.request_id
                WHERE r.[label] = 'load' AND r.status = 'Running'""",
                )
            )
        self.assertEqual(load.returncode, 0)
        self.assertGreater(len(seen), 1)
