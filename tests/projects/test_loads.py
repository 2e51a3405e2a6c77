"""Incremental loads and dimensions, from the warehouse's own tables and from files."""

import os

from project import DAY, NEXT, ProjectTest


class WatermarkTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.sql(
            "CREATE TABLE s (id int IDENTITY, v varchar(9), at datetime2(7)); INSERT s "
            "VALUES ('a', '2024-02-29 10:00:00.0000001')"
        )

    def assert_copied(self):
        self.build()
        self.assertEqual(
            self.rows("SELECT * FROM t ORDER BY id"), self.rows("SELECT * FROM s ORDER BY id")
        )

    def test_without_a_key_rows_at_the_watermark_arrive_once(self):
        self.settings("loads: {t: {table: s, watermark: at}}")
        self.assert_copied()
        self.sql(
            "INSERT s VALUES ('a', '2024-02-29 10:00:00.0000001'), ('b', '2024-02-29 "
            "10:00:00.0000002')"
        )
        self.assert_copied()
        self.assert_copied()
        self.sql("TRUNCATE TABLE t")
        self.assert_copied()
        self.sql("INSERT s VALUES ('c', NULL)")
        self.assertIn("is NULL, so it is not known whether they are new", self.build(status=1))

    def test_equal_rows_count_each(self):
        self.settings(
            "loads: {t: {query: 'WITH x AS (SELECT v, at FROM s) SELECT * FROM x', watermark: at}}"
        )
        self.build()
        self.sql("INSERT s SELECT v, at FROM s")
        self.build()
        self.build()
        self.assertEqual(self.column("SELECT v FROM t"), ["a", "a"])

    def test_look_back_catches_late_rows_and_changes(self):
        self.settings("loads: {t: {table: s, watermark: at, key: id, look_back: 2h}}")
        self.assert_copied()
        self.sql(
            "INSERT s VALUES ('late', '2024-02-29 08:30'), (NULL, NULL); UPDATE s SET v "
            "= 'A ' WHERE id = 1"
        )
        self.assert_copied()
        self.assertNotIn("row", self.build("--force").replace("rows", ""))

    def test_a_number_as_the_watermark(self):
        self.settings("loads: {t: {table: s, watermark: id, key: id, look_back: 10}}")
        self.sql("SET IDENTITY_INSERT s ON; INSERT s (id) VALUES (9)")
        self.assert_copied()
        self.sql("SET IDENTITY_INSERT s ON; INSERT s (id) VALUES (5)")
        self.assert_copied()
        self.settings("loads: {t: {table: s, watermark: id, key: id, look_back: 1h}}")
        self.assertIn("look_back cannot be a time", self.build(status=1))

    def test_the_latest_version_of_a_key_counts(self):
        self.settings("loads: {t: {table: s, watermark: at, key: v}}")
        self.sql("INSERT s VALUES ('a', '2024-03-01'), ('a', '2024-02-01')")
        self.build()
        self.assertEqual(self.column("SELECT id FROM t"), [2])
        self.sql("INSERT s VALUES ('a', '2024-03-01')")
        self.assertIn("not known which is the latest", self.build(status=1))

    def test_the_watermark_commits_with_the_rows(self):
        self.sql(
            "CREATE TABLE t (id int IDENTITY, v varchar(9) CONSTRAINT no CHECK (v <> "
            "'b'), at datetime2(7))"
        )
        self.settings("loads: {t: {table: s, watermark: at}}")
        self.build()
        self.sql("INSERT s VALUES ('b', '2024-03-01'), ('c', '2024-03-02')")
        self.build(status=1)
        self.sql("ALTER TABLE t DROP CONSTRAINT no")
        self.assert_copied()

    def test_a_table_that_was_filled_before(self):
        self.sql("SELECT id + 0 AS id, v, at INTO t FROM s; INSERT s VALUES ('b', '2024-03-01')")
        self.settings("loads: {t: {table: s, watermark: at}}")
        self.assert_copied()
        self.settings("loads: {t: {table: s, watermark: id}}")
        self.assertIn("by another watermark", self.build(status=1))

    def test_a_query_by_date_loses_no_earlier_date(self):
        load = "loads:\n  t:\n    query: SELECT * FROM s WHERE at >= '${DATE}'\n    watermark: at\n"
        self.settings(load)
        self.assertIn("changes with the date", self.build(status=1))
        self.settings(load + "    key: id")
        self.sql("INSERT s VALUES ('b', '2024-03-01')")
        self.build(date=NEXT)
        self.assert_copied()

    def test_downstream_runs_again_only_for_new_rows(self):
        self.settings("loads: {t: {table: s, watermark: at}}")
        self.tasks(
            count="DROP TABLE IF EXISTS c; SELECT COUNT(*) AS n INTO c FROM t",
            view="CREATE VIEW v AS SELECT * FROM t",
        )
        self.build()
        self.assertEqual(self.ran(), ["t"])
        self.sql("INSERT s VALUES ('b', '2024-03-01')")
        self.assertEqual(self.ran(), ["t", "count"])


class FileTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.sql("CREATE TABLE t (id int, v nvarchar(9))")
        self.settings("loads: {t: {files: in/*.csv}}")
        (self.folder / "etl/in").mkdir()

    def loaded(self):
        self.build()
        return self.rows("SELECT * FROM t ORDER BY id")

    def test_each_file_arrives_once(self):
        self.assertEqual(self.loaded(), [])
        first = self.put("in/b.csv", "id,v\n1,a\n")
        self.assertEqual(self.loaded(), [(1, "a")])
        self.put("in/a *'.csv", "V,ID\r\nb,2\r\n,\r\n")
        self.put("in/.half.csv", "id,v\n9,")
        os.utime(first, (1, 1))
        self.assertEqual(self.loaded(), [(1, "a"), (2, "b")])
        first.unlink()
        self.assertEqual(self.loaded(), [(1, "a"), (2, "b")])

    def test_a_bad_file_holds_all_back(self):
        self.put("in/a.csv", "id,v\n1,a\n")
        self.put("in/b.csv", "id,v\nx,b\n")
        self.assertIn("in/b.csv, line 2, column id", self.build(status=1))
        self.put("in/b.csv", "2,b\n")
        self.assertIn("in/b.csv", self.build(status=1))
        self.put("in/b.csv", "id,v\n2,b\n")
        self.assertEqual(self.loaded(), [(1, "a"), (2, "b")])

    def test_no_header_makes_rows_or_values_vanish(self):
        self.put("in/a.csv", "id,v\r1,a\r")
        self.assertIn("no row terminator", self.build(status=1))
        self.put("in/a.csv", "id,value\n1,a\n")
        self.assertIn("has a field 'value'", self.build(status=1))
        self.put("in/a.csv", "id, v\n1,a\n")
        self.assertEqual(self.loaded(), [(1, "a")])
        self.call("sql", "SELECT 'b' AS v, 2 AS id", "--output", "etl/in/b.parquet")
        self.settings("loads: {t: {files: in}}")
        self.assertEqual(self.loaded(), [(1, "a"), (2, "b")])

    def test_a_changed_file_needs_a_key(self):
        self.put("in/a.csv", "id,v\n1,a\n")
        self.build()
        self.put("in/a.csv", "id,v\n1,b\n")
        self.assertIn("in/a.csv has changed since it was loaded", self.build(status=1))
        self.settings("loads: {t: {files: in, key: id}}")
        self.assertEqual(self.loaded(), [(1, "b")])

    def test_a_folder_for_each_date(self):
        self.settings("loads: {t: {files: 'in/${date}/*.csv'}}")
        for date in (DAY, NEXT):
            self.put(f"in/{date.replace('-', '')}/part.csv", "id,v\n1,a\n")
            self.build(date=date)
        self.assertEqual(self.loaded(), 2 * [(1, "a")])

    def test_formats_and_mounts(self):
        self.put("in/a.txt", "1;n/a\n")
        self.settings("""
            mounts: {'C:\\in': in}
            loads:
              t: {files: 'C:\\in', format: {firstrow: 1, fieldterminator: ;, null_if: n/a}}""")
        self.assertEqual(self.loaded(), [(1, None)])
        self.settings("loads: {t: {files: gone/*.csv}}")
        self.assertIn("gone", self.build(status=1))


class DimensionTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.sql(
            "CREATE TABLE s (id int, city varchar(9), phone int); INSERT s VALUES (2, "
            "NULL, 2), (1, 'Visby', 1), (NULL, 'Bergen', 3)"
        )

    def test_type_1(self):
        self.settings(
            "dimensions: {d: {type: 1, table: s, key: id, surrogate: k, deletions: remove}}"
        )
        self.build()
        self.sql(
            "UPDATE s SET city = 'VISBY' WHERE id = 1; UPDATE s SET city = 'Bremen' "
            "WHERE id = 2; DELETE s WHERE id IS NULL; INSERT s VALUES (4, NULL, 4)"
        )
        self.assertIn("4 rows", self.build())
        self.assertEqual(
            self.rows("SELECT k, id, city FROM d ORDER BY k"),
            [(2, 1, "VISBY"), (3, 2, "Bremen"), (4, 4, None)],
        )
        self.sql("INSERT s VALUES (4, 'twice', 4)")
        self.assertIn("several rows for one key:\nid | times\n4 | 2", self.build(status=1))

    def versions(self):
        return self.rows(
            "SELECT k, id, city, phone, CAST(valid_from AS date) AS a, CAST(valid_to AS "
            "date) AS b, is_current + 0 AS c FROM d ORDER BY k"
        )

    def test_type_2(self):
        self.settings(
            "dimensions: {d: {type: 2, table: s, key: id, surrogate: k, overwrite: "
            "phone, deletions: close}}"
        )
        self.build()
        self.sql("UPDATE s SET city = NULL, phone = 7 WHERE id = 1; DELETE s WHERE id IS NULL")
        self.build(date=NEXT)
        self.sql("UPDATE s SET city = 'Bremen' WHERE id = 1")
        self.build(date=NEXT)
        history = [
            (1, None, "Bergen", 3, DAY, NEXT, 0),
            (2, 1, "Visby", 7, DAY, NEXT, 0),
            (3, 2, None, 2, DAY, None, 1),
            (4, 1, "Bremen", 7, NEXT, None, 1),
        ]
        self.assertEqual(self.versions(), history)
        self.sql("INSERT s VALUES (NULL, 'Bergen', 3)")
        self.assertIn("cannot be changed for an earlier date", self.build("--force", status=1))
        self.build(date="2024-03-02")
        self.assertEqual(self.versions()[:4], history)
        self.assertEqual(self.versions()[4][1:], (None, "Bergen", 3, "2024-03-02", None, 1))

    def test_a_table_of_the_teams_own(self):
        self.sql(
            "CREATE TABLE d (k int, id int, city varchar(9), phone int, since date, "
            "until date, live bit); INSERT d (k, id, live) VALUES (-1, -1, 1)"
        )
        self.settings(
            "dimensions: {d: {type: 2, table: s, key: id, surrogate: k, valid_from: "
            "since, valid_to: until, is_current: live}}"
        )
        self.build()
        self.assertEqual(
            self.rows("SELECT k, id, since FROM d ORDER BY k"),
            [(-1, -1, None), (1, None, DAY), (2, 1, DAY), (3, 2, DAY)],
        )
