"""The checks of kontor.yml."""

from project import NEXT, ProjectTest


class CheckTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.sql("""CREATE TABLE s (id int, state varchar(9), at datetime);
            CREATE TABLE known (id int);
            INSERT s VALUES (1, 'new', '2024-02-29 22:00'), (2, 'old', NULL);
            INSERT known VALUES (1), (2), (NULL);
            SELECT * INTO t FROM s WHERE 1 = 0""")
        self.tasks(copy="DELETE t; INSERT t SELECT * FROM s", report="SELECT COUNT(*) FROM t")

    def check(self, rule, table="t"):
        self.settings(f"checks:\n  {table}:\n    - {rule}")

    def test_each_kind_passes_and_fails(self):
        for rule, row, finding in (
            (
                "not_null: [id, state]",
                "3, NULL, NULL",
                "1 failing row:\nid | state | at\n3 | NULL | NULL",
            ),
            ("unique: id", "2, 'x', NULL", "id | times\n2 | 2"),
            (
                "accepted_values: {column: state, values: [new, old, it's]}",
                "3, 'odd', NULL",
                "3 | odd",
            ),
            ("references: {column: id, table: known, to: id}", "3, 'new', NULL", "3 | new"),
            ("row_count: {min: 1, max: 2}", "3, 'new', NULL", "is 3, and should be from 1 to 2"),
            ("sql: SELECT id FROM t WHERE at > '${DATE+1}'", "3, 'new', '2024-03-02'", "id\n3"),
        ):
            with self.subTest(rule):
                self.check(rule)
                self.sql(f"INSERT s VALUES ({row})")
                errors = self.build("--force", status=1)
                self.assertIn(finding, errors)
                self.assertIn("report: It is not run", errors)
                self.assertIn(
                    "copy has not passed its checks", self.build("-s", "report", status=1)
                )
                self.sql("DELETE s WHERE id = 3 OR state = 'x'")
                self.assertEqual(self.ran(), ["copy", "report"])

    def test_freshness_goes_by_the_date(self):
        self.check("freshness: {column: at, max_age: 3h}")
        self.build()
        self.assertIn("should be 2024-03-01 21:00:00 or later", self.build(date=NEXT, status=1))

    def test_the_change_of_a_count(self):
        self.check("row_count_change: {min: -10, max: 50}")
        self.build()
        self.sql("INSERT s (id) VALUES (3), (4)")
        self.assertIn("is 4, against 2 on 2024-02-29", self.build(date=NEXT, status=1))
        self.sql("DELETE s WHERE id = 4")
        self.build(date=NEXT)

    def test_a_warning_stops_nothing(self):
        self.check("{not_null: at, blocking: false}")
        self.assertIn("Warning: The check not_null(at) of t has failed", self.build())
        self.check("{not_null: at, where: id = 1}")
        self.assertIn("copy: Checked", self.build())

    def test_a_source_is_checked_before_it_is_read(self):
        self.check("not_null: at", "s")
        self.assertIn("not_null(at) of s", self.build(status=1))
        self.assertEqual(self.rows("SELECT * FROM t"), [])

    def test_what_appends_is_only_checked_again(self):
        self.tasks(copy="INSERT t SELECT * FROM s")
        self.check("not_null: at")
        self.build(status=1)
        self.sql("UPDATE t SET at = 0")
        self.assertEqual(self.ran(), ["report"])
        self.assertEqual(self.column("SELECT COUNT(*) FROM t"), [2])

    def test_a_check_that_cannot_be_made_fails(self):
        self.check("not_null: missing")
        self.assertIn("It cannot be made: Invalid column name 'missing'", self.build(status=1))
