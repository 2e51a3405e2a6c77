"""What is skipped, resumed, refused and retried."""

from project import DAY, NEXT, ProjectTest

RANGE = ("--from", "2024-02-27", "--to", NEXT)
DATES = ["2024-02-27", "2024-02-28", DAY, NEXT]
# It fails while the table `broken` holds the date.
GUARD = "IF EXISTS (SELECT * FROM broken WHERE d = '${DATE}') THROW 50000, 'Not today.', 1;"


class RerunTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.sql("CREATE TABLE a (d date); CREATE TABLE b (d date); CREATE TABLE broken (d date)")

    def fail_on(self, *dates):
        self.sql("DELETE broken;" + "".join(f"INSERT broken VALUES ('{date}');" for date in dates))

    def dates(self, table):
        return self.column(f"SELECT d FROM {table} ORDER BY d")

    def test_a_second_build_resumes_at_what_failed(self):
        self.tasks(
            one="INSERT a VALUES ('${DATE}')",
            three="SELECT * INTO c FROM b",
            two="INSERT b SELECT d FROM a\nGO\n" + GUARD,
        )
        self.fail_on(DAY)
        errors = self.build(status=1)
        self.assertIn("two.sql:3:", errors)
        self.assertIn("three: It is not run: it waits for two.", errors)
        self.assertEqual(self.dates("b"), [])
        self.fail_on()
        self.assertEqual(self.ran(), ["two", "three"])
        self.assertEqual(self.ran(), [])
        self.assertEqual((self.dates("a"), self.dates("c")), ([DAY], [DAY]))

    def test_an_edit_or_a_rebuilt_upstream_cancels_the_skip(self):
        self.tasks(
            one="DELETE a; INSERT a VALUES ('${DATE}')",
            two="DELETE b; INSERT b SELECT d FROM a",
            other="PRINT 1",
        )
        self.build()
        self.tasks(one="DELETE a; INSERT a VALUES ('${DATE+1}')")
        reasons = {task: row["reason"] for task, row in self.plan().items()}
        self.assertEqual(
            reasons, {"one": "it was edited", "two": "one was rebuilt", "other": "it has succeeded"}
        )
        self.assertEqual(self.ran("-s", "one"), ["one"])
        self.assertEqual(self.ran(), ["two"])
        self.assertEqual(self.dates("b"), [NEXT])
        self.assertEqual(sorted(self.ran("--force")), ["one", "other", "two"])

    def test_what_only_appends_is_not_repeated_unasked(self):
        self.tasks(one="DELETE a; INSERT a VALUES ('${DATE}')", two="INSERT b SELECT d FROM a")
        self.build()
        errors = self.build("--force", status=1)
        self.assertIn("it is forced, but it only appends to kontor.dbo.b", errors)
        self.assertNotIn("Done", errors)
        self.tasks(two="INSERT b SELECT d FROM a -- edited")
        self.assertIn("it was edited, but it only appends", self.build(status=1))
        self.assertEqual(self.dates("b"), [DAY])
        self.build("--force", "--append-again")
        self.assertEqual(self.dates("b"), [DAY, DAY])

    def test_appending_is_safe_behind_a_delete_a_guard_or_as_a_log(self):
        self.sql("CREATE TABLE log (n int)")
        self.tasks(
            clear="DELETE a WHERE d = '${DATE}'; INSERT log VALUES (1)",
            fill="INSERT a SELECT '${DATE}'",
            guarded="INSERT b SELECT d FROM a EXCEPT SELECT d FROM b",
        )
        self.build()
        self.build("--force")
        self.assertEqual((self.dates("a"), self.dates("b")), ([DAY], [DAY]))
        self.assertIn("only appends", self.build("--force", "-s", "fill", status=1))

    def test_a_staging_table_is_brought_back_to_the_date(self):
        self.tasks(
            clear="TRUNCATE TABLE a",
            stage="INSERT a SELECT '${DATE}'",
            keep=GUARD + "INSERT b SELECT d FROM a",
        )
        self.fail_on("2024-02-28")
        self.build(*RANGE, date=None, status=1)
        self.fail_on()
        self.assertIn(
            "holds another date by now", self.build("-s", "keep", date="2024-02-28", status=1)
        )
        self.assertEqual(self.ran(*RANGE, date=None), ["clear", "stage", "keep"])
        self.assertEqual(self.dates("b"), DATES)

    def test_dates_side_by_side_do_not_share_a_staging_table(self):
        self.tasks(
            stage="TRUNCATE TABLE a; INSERT a SELECT '${DATE}'",
            keep="WAITFOR DELAY '00:00:00.05'; INSERT b SELECT d FROM a",
        )
        self.build(*RANGE, "--parallel-dates", "4", date=None)
        self.assertEqual(self.dates("b"), DATES)

    def test_dependence_on_the_past(self):
        self.tasks(
            total=GUARD + "DELETE a WHERE d = '${DATE}'; INSERT a VALUES ('${DATE}')",
            free=GUARD + "INSERT b VALUES ('${DATE}')",
        )
        self.settings("tasks: {total: {depends_on_past: true}}")
        self.fail_on("2024-02-27")
        self.build(*RANGE, "--parallel-dates", "3", date=None, status=1)
        self.assertEqual((self.dates("a"), self.dates("b")), ([], DATES[1:]))
        self.assertIn("has not succeeded for 2024-02-29", self.build(date=NEXT, status=1))
        self.fail_on()
        self.build(*RANGE, "--parallel-dates", "3", date=None)
        self.assertEqual((self.dates("a"), self.dates("b")), (DATES, DATES))
        self.build("--force", "-s", "total")
        self.assertEqual(self.plan(date=NEXT)["total"]["reason"], "its past was rebuilt")

    def test_definitions_run_once_for_all_dates(self):
        self.tasks(
            tables="CREATE TABLE c (d date)",
            fill="DELETE c WHERE d = '${DATE}'; INSERT c VALUES ('${DATE}')",
        )
        self.assertEqual(
            self.ran(*RANGE, "--parallel-dates", "2", date=None), ["tables"] + 4 * ["fill"]
        )
        self.assertEqual(self.ran("--force"), ["fill"])
        self.sql("DROP TABLE c")
        self.assertEqual(self.ran(), ["tables", "fill"])

    def test_tables_are_made_anew_only_for_what_appends(self):
        self.put("tables.hql", "DROP TABLE IF EXISTS c; CREATE TABLE c (d date)")
        self.tasks(fill="DELETE c WHERE d = '${DATE}'; INSERT c VALUES ('${DATE}')", off="nonsense")
        self.settings("tasks: {off: {enabled: false}}")
        self.build(*RANGE, date=None)
        self.assertEqual(self.dates("c"), DATES)
        self.tasks(fill="INSERT c VALUES ('${DATE}')")
        self.build(date="2024-03-02")
        self.assertEqual(self.dates("c"), ["2024-03-02"])
        self.settings("tasks: {off: {enabled: false}, tables: {once: true}}")
        self.build(date="2024-03-03")
        self.assertEqual(self.dates("c"), ["2024-03-02", "2024-03-03"])

    def test_retries(self):
        self.sql("CREATE SEQUENCE tries START WITH 1")
        self.tasks(
            flaky="INSERT a VALUES ('${DATE}'); DECLARE @n int = NEXT VALUE FOR tries;"
            "IF @n < 3 THROW 50000, 'Not yet.', 1"
        )
        self.settings("tasks: {flaky: {retries: 2}}")
        self.assertEqual(self.build().count("It is tried again"), 2)
        self.assertEqual(self.dates("a"), [DAY])

    def test_a_task_with_its_own_transactions_runs_as_written(self):
        self.tasks(
            own="BEGIN TRY INSERT a VALUES ('no date') END TRY "
            "BEGIN CATCH INSERT a SELECT '${DATE}' END CATCH;" + GUARD
        )
        self.settings("tasks: {own: {retries: 2}}")
        self.fail_on(DAY)
        self.assertIn("It is not tried again", self.build(status=1))
        self.fail_on()
        self.assertIn("may have done so for this date", self.build(status=1))
        self.assertEqual(self.dates("a"), [DAY])

    def test_one_that_has_committed_nothing_starts_afresh(self):
        self.tasks(own="BEGIN TRAN; INSERT a SELECT '${DATE}';" + GUARD + "COMMIT")
        self.settings("tasks: {own: {retries: 1}}")
        self.fail_on(DAY)
        self.assertIn("It is tried again", self.build(status=1))
        self.fail_on()
        self.build()
        self.assertEqual(self.dates("a"), [DAY])

    def test_records_are_in_a_backup(self):
        self.tasks(one="INSERT a VALUES ('${DATE}')")
        self.build()
        self.call("backup", "saved")
        self.call("restore", "saved", "--warehouse", "again")
        self.assertEqual(self.ran("--warehouse", "again"), [])

    def test_parameters(self):
        self.put(
            "p.hql",
            "SET hivevar:day=own; CREATE TABLE p AS SELECT '${bizdate} ${due} {{region}} "
            "${hivevar:region} ${day}' AS v",
        )
        self.settings("""
            parameters:
              bizdate: $bizdate
              region: north
              due: $[yyyy-mm-dd hh24:mi]
            schedules: {nightly: {cron: 30 2 * * *}}""")
        self.build("--set", "region=south")
        self.assertEqual(
            self.column("SELECT v FROM p"), ["20240229 2024-03-01 02:30 south south own"]
        )
        self.assertIn("no business date", self.build(date="2023-02-29", status=1))
