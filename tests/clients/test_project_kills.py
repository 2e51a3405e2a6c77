"""Kills builds at random moments while PostgreSQL's rows and daily files go on arriving.

KONTOR_KILLS says how many builds are killed, and KONTOR_SEED chooses the moments."""

import os
import random
import subprocess
import time
from datetime import date, timedelta

import psycopg
from real_postgres import PostgresTest

KILLS = int(os.environ.get("KONTOR_KILLS", "100"))
FIRST = date(2024, 1, 1)
SETTINGS = """
connections: {shop: "${env:SHOP}"}
loads:
  keyed: {connection: shop, table: events, watermark: at, key: id, look_back: 1h}
  plain: {connection: shop, query: SELECT * FROM events WHERE NOT is_late, watermark: id}
  arrived: {files: in}
dimensions:
  kinds: {type: 2, connection: shop, query: SELECT DISTINCT id % 7 AS kind FROM events, key: kind}
"""
TASKS = {
    "tables.sql": "CREATE TABLE arrived (id int); CREATE TABLE days (d date, n int);"
    "CREATE TABLE stage (d date, n int)",
    "lake.hql": "CREATE TABLE appended (n int) PARTITIONED BY (ds string) STORED AS PARQUET",
    "stage.sql": "TRUNCATE TABLE stage; "
    "INSERT stage SELECT '${DATE}', value FROM GENERATE_SERIES(1, 50)",
    "days.sql": "INSERT days SELECT * FROM stage WHERE n <= 20\nGO\n"
    "INSERT days SELECT * FROM stage WHERE n > 20",
    "append.hql": "INSERT INTO appended PARTITION (ds = '${date}') "
    "SELECT n FROM days WHERE d = DATE '${DATE}'",
}


class KillTest(PostgresTest):
    def setUp(self):
        super().setUp()
        self.environment["SHOP"] = self.url
        self.write("etl/kontor.yml", SETTINGS)
        for name, text in TASKS.items():
            self.write(f"etl/{name}", text)
        self.shop = self.enterContext(psycopg.connect(self.url, autocommit=True))
        self.shop.execute("CREATE TABLE events (id serial, at timestamp, is_late boolean)")
        self.days = 0

    def add_events(self, connection, count, is_late):
        connection.execute(
            "INSERT INTO events (at, is_late) SELECT timestamp '2024-01-01' + %s * "
            "interval '1 minute', %s FROM generate_series(1, %s)",
            (self.days, is_late, count),
        )

    def next_day(self):
        self.add_events(self.shop, 40, False)
        lines = "".join(f"{self.days * 10 + n}\n" for n in range(10))
        self.write(f"etl/in/{self.days:04}.csv", "id\n" + lines)
        self.days += 1

    def words(self, first=0):
        dates = [str(FIRST + timedelta(days)) for days in (first, self.days - 1)]
        return ("build", "etl", "--from", dates[0], "--to", dates[1], "--parallel-dates", "2")

    def test_every_row_is_there_once(self):
        chance = random.Random(int(os.environ.get("KONTOR_SEED", "1")))
        slow = self.enterContext(psycopg.connect(self.url))
        kills = whole = 0
        self.next_day()
        while kills < KILLS:
            if self.days == whole or chance.random() < 0.1:
                self.next_day()
            if self.days - whole < 3:
                self.next_day()
            # This row stays uncommitted while later ones are loaded.
            if kills % 10 == 5:
                slow.commit()
                self.add_events(slow, 1, True)
            process = self.start(*self.words(whole), stdout=subprocess.DEVNULL)
            # Counted from a task's end, the moment lies within the work on a machine of any speed.
            lines = [process.stderr.readline() for _ in range(chance.randrange(8))]
            time.sleep(chance.uniform(0, 0.05 if lines else 0.4))
            process.kill()
            errors = b"".join(lines) + process.communicate()[1]
            self.assertNotIn(b"error", errors)
            kills += process.returncode < 0
            whole = self.days if process.returncode == 0 else whole
            # On a slow machine none might end by itself, and no kill would follow a whole build.
            if kills % 30 == 0 and whole < self.days:
                self.call(*self.words(whole))
                whole = self.days
        self.next_day()
        self.call(*self.words())
        slow.commit()
        self.next_day()
        self.call(*self.words())

        source = self.shop.execute("SELECT id, is_late FROM events ORDER BY id").fetchall()
        self.assertTrue(any(is_late for _, is_late in source))
        self.assertEqual(self.rows("SELECT id FROM keyed ORDER BY id"), [(n,) for n, _ in source])
        self.assertEqual(
            self.rows("SELECT id FROM plain ORDER BY id"),
            [(n,) for n, is_late in source if not is_late],
        )
        self.assertEqual(
            self.rows("SELECT id FROM arrived ORDER BY id"), [(n,) for n in range(self.days * 10)]
        )
        self.assertEqual(self.rows("SELECT COUNT(*) FROM kinds"), [(7,)])
        for table, day in (("days", "d"), ("appended", "ds")):
            counts = f"SELECT COUNT(*) AS a, COUNT(DISTINCT n) AS b FROM {table} GROUP BY {day}"
            self.assertEqual(self.rows(counts), self.days * [(50, 50)])
