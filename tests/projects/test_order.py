"""How the order of tasks is found, and how they are selected and run side by side."""

import signal

from project import DAY, ProjectTest

# isort: split
from builder import after, database, package, parameter, sql_task, task, xml
from flows import Flow
from program import FOREVER, Stream


class OrderTest(ProjectTest):
    def test_across_dialects_views_and_procedures(self):
        self.put(
            "z_tables.sql", "CREATE TABLE a (n int); CREATE TABLE b (n int); CREATE TABLE c (n int)"
        )
        self.put("y_fill.hql", "INSERT OVERWRITE TABLE default.a SELECT 1")
        self.put("x_view.sql", "CREATE VIEW v AS SELECT n + 1 AS n FROM A")
        self.put(
            "w_proc.sql", "CREATE PROC p AS BEGIN DELETE b; EXEC ('INSERT b SELECT n FROM v') END"
        )
        self.put("v_call.sql", "EXEC dbo.p")
        self.put(
            "u_last.pgsql", "WITH a AS (SELECT n FROM public.b) INSERT INTO c SELECT n * 5 FROM a"
        )
        self.assertEqual(
            self.upstream(),
            {
                "z_tables": "",
                "y_fill": "z_tables",
                "x_view": "z_tables",
                "w_proc": "",
                "v_call": "w_proc, x_view, y_fill, z_tables",
                "u_last": "v_call, z_tables",
            },
        )
        self.build()
        self.assertEqual(self.column("SELECT n FROM c"), [10])

    def test_through_what_the_warehouse_has_already(self):
        self.sql(
            "CREATE TABLE a (n int); CREATE TABLE b (n int); CREATE TABLE c (n int); "
            "CREATE TABLE d (n int); CREATE SYNONYM s FOR b"
        )
        self.sql("CREATE TRIGGER t ON a AFTER INSERT AS INSERT b SELECT n FROM inserted")
        self.sql("CREATE FUNCTION f() RETURNS int AS BEGIN RETURN (SELECT SUM(n) FROM s) END")
        self.tasks(
            c="INSERT a VALUES (4)",
            b="INSERT c SELECT dbo.f()",
            a="IF EXISTS (SELECT * FROM c) INSERT d VALUES (1)",
        )
        self.assertEqual(self.ran(), ["c", "b", "a"])
        self.assertEqual(self.rows("SELECT * FROM c, d"), [(4, 1)])

    def test_a_foreign_table_stands_for_its_source(self):
        self.put(
            "d_lake.hql", "CREATE DATABASE lake; CREATE TABLE lake.t (n bigint) STORED AS PARQUET"
        )
        self.put("c_fill.hql", "USE lake; INSERT OVERWRITE TABLE t SELECT 7")
        self.put("b_import.pgsql", "IMPORT FOREIGN SCHEMA lake FROM SERVER odps_server INTO public")
        self.put("a_read.pgsql", "CREATE TABLE copied AS SELECT * FROM t")
        self.build()
        self.assertEqual(self.column("SELECT * FROM copied"), [7])

    def test_the_writers_of_one_table(self):
        self.sql("CREATE TABLE t (n int); CREATE TABLE kept (n int); INSERT t VALUES (9)")
        self.tasks(
            e="TRUNCATE TABLE t",
            d="INSERT t VALUES (1), (2)",
            c="UPDATE x SET n = n * 10 FROM t AS x",
            b="INSERT kept SELECT SUM(n) FROM t",
        )
        self.assertEqual(self.ran(), ["e", "d", "c", "b"])
        self.assertEqual(self.column("SELECT n FROM kept"), [30])

    def test_a_cycle_is_named_and_can_be_settled(self):
        self.sql("CREATE TABLE a (n int); CREATE TABLE b (n int); INSERT b VALUES (1)")
        self.tasks(one="INSERT a SELECT n FROM b", two="INSERT b SELECT n FROM a", other="PRINT 1")
        self.assertIn(
            "one waits for two, which writes kontor.dbo.b; two waits for one, which "
            "writes kontor.dbo.a",
            self.build(status=1),
        )
        self.settings("tasks: {two: {after: one}, other: {after: two}}")
        self.assertEqual(self.ran(), ["one", "two", "other"])

    def test_selection(self):
        self.tasks(
            ods_a="SELECT 1 AS n INTO a",
            dwd_b="SELECT n INTO b FROM a",
            app_c="SELECT n INTO c FROM b",
            app_d="SELECT n INTO d FROM a",
        )
        for words, tasks in {
            "dwd_b": ["dwd_b"],
            "+dwd_b": ["ods_a", "dwd_b"],
            "dwd_b+": ["dwd_b", "app_c"],
            "APP": ["app_d", "app_c"],
            "+*_c": ["ods_a", "dwd_b", "app_c"],
        }.items():
            self.assertEqual(list(self.plan("-s", words)), tasks)
        self.assertIn("Did you mean 'dwd_b'", self.build("-s", "dwd_c", status=1))
        self.assertEqual(self.column("SELECT COUNT(*) FROM sys.tables"), [0])

    def test_what_is_no_task(self):
        self.tasks(
            main=":r part.sql\nSELECT n INTO t FROM #p",
            part="SELECT 1 AS n INTO #p",
            _draft="nonsense",
        )
        self.put("old/broken.sql", "nonsense")
        self.settings("ignore: old")
        self.assertEqual(self.ran(), ["main"])

    def test_packages_with_their_children_and_parameters(self):
        self.sql("CREATE TABLE a (n int); CREATE TABLE b (n int); CREATE TABLE c (n int)")
        flow = Flow()
        rows = flow.derive(flow.query("SELECT n FROM a", n="i4"), n=("i4", "#n + @[$Package::Day]"))
        flow.table(rows, "[dbo].[b]", "n")
        call = xml(
            "ExecutePackageTask",
            xml("UseProjectReference", "True"),
            xml("PackageName", "Child.dtsx"),
        )
        self.put("Child.dtsx", package(database(), sql_task("Clear", "DELETE b"), name="Child"))
        self.put(
            "Load.dtsx",
            package(
                database(),
                parameter("Day", 0),
                task("Call", "Microsoft.ExecutePackageTask", call),
                flow.task(),
                after("Call", "Flow"),
            ),
        )
        self.tasks(z="DELETE a; INSERT a VALUES (100)", A="DELETE c; INSERT c SELECT n FROM b")
        self.settings("tasks:\n  Load:\n    parameters:\n      Day: ${day}")
        self.assertEqual(self.ran(), ["z", "Load", "A"])
        self.assertEqual(self.column("SELECT n FROM c"), [129])
        self.settings("tasks: {Load: {parameters: {Dya: 1}}}")
        self.assertIn("nothing named 'Dya'", self.build(status=1))

    def test_independent_tasks_run_side_by_side(self):
        # Each ends only once the other has begun.
        self.sql("CREATE TABLE a (n int); CREATE TABLE b (n int)")
        meeting = """BEGIN TRAN; INSERT {} VALUES (1); COMMIT;
            DECLARE @q nvarchar(99) = 'SELECT @n = COUNT(*) FROM {}', @n int = 0
            WHILE @n = 0 BEGIN EXEC sp_executesql @q, N'@n int OUTPUT', @n OUTPUT;
            WAITFOR DELAY '00:00:00.01' END"""
        self.tasks(one=meeting.format("a", "b"), two=meeting.format("b", "a"))
        self.assertEqual(sorted(self.ran()), ["one", "two"])

    def test_ctrl_c_and_time_outs_roll_back(self):
        self.sql("CREATE TABLE t (n int)")
        self.tasks(slow=f"INSERT t VALUES (1); PRINT 'begun'; {FOREVER}")
        process = self.start("build", "etl", "--date", DAY)
        Stream(process.stderr.fileno()).until("slow: begun")
        process.send_signal(signal.SIGINT)
        self.finish(process, 1)
        self.settings("tasks: {slow: {timeout: 1s}}")
        self.assertIn("time-out of 1 s", self.build(status=1))
        self.assertEqual(self.rows("SELECT * FROM t"), [])

    def test_in_a_served_warehouse(self):
        self.environment["KONTOR_ADMIN_PASSWORD"] = "Not a secret 1"
        server = self.start("serve", "--tds-port", "0", "--pg-port", "0", "--http-port", "0")
        Stream(server.stderr.fileno()).until("The certificate is")
        self.put("a.sql", "CREATE TABLE t AS SELECT '${date}-${x}' AS d")
        self.assertEqual(self.plan("--dialect", "postgres", "--set", "x=1")["a"]["action"], "run")
        self.assertEqual(self.ran("--dialect", "postgres", "--set", "x=1"), ["a"])
        self.assertEqual(self.column("SELECT d FROM t"), ["20240229-1"])

    def test_with_a_users_rights(self):
        self.sql(
            "CREATE TABLE t (n int); CREATE LOGIN ann WITH PASSWORD = 'Not a secret 1'; "
            "CREATE USER ann FOR LOGIN ann"
        )
        self.tasks(a="INSERT t VALUES (1)")
        self.assertIn("permission was denied", self.build("--user", "ann", status=1))

    def test_errors_name_their_place(self):
        self.tasks(a="PRINT 1\nGO\nSELECT * FROM missing")
        self.assertIn("a.sql:3:15: Invalid object name 'missing'", self.build(status=1))
        self.tasks(a="\nSELECT FROM")
        self.assertIn("a.sql:2:8", self.build(status=1))
        self.tasks(a="-- ${fine}\nSELECT '${dat}'")
        self.assertIn("a.sql:2: ${dat} has no value", self.build(status=1))
        self.tasks(a="PRINT 1")
        for text, message in {
            "name: x\nparamters: {}": "line 2: There is no setting 'paramters' here. Did you mean",
            "name: x\nname: y": "line 2: 'name' is given twice",
            "tasks:\n  b: {retries: 1}": "line 2: No task is named 'b'",
            "tasks:\n  a: {timeout: 5}": "line 2: 'timeout' takes a time",
            "name: [x": "This is not YAML",
            "schedules:\n  s: {cron: 61 * * * *}": "line 2:",
            "loads:\n  t: {table: s, watermark: w, look_back: 1h}": "needs a 'key'",
            "checks:\n  t: [{not_null: n}]": "which no task reads or writes",
        }.items():
            self.settings(text)
            self.assertIn(message, self.build(status=1))
