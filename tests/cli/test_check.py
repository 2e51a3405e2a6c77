"""kontor check."""

import json

from program import ProgramTest

# None of their tables, schemas, types, routines or files exists.
SUPPORTED = [
    "SELECT DATEADD(day, 1, o.placed), SUM(total) OVER (ORDER BY id) FROM sales.orders AS o",
    "WITH c AS (SELECT * FROM sys.tables) SELECT name AS n FROM c, u WHERE own = 1 ORDER BY n",
    "SELECT DATEDIFF(day, create_date, GETDATE()) AS age FROM sys.objects ORDER BY age",
    "UPDATE t SET a = s.a OUTPUT deleted.a INTO log (a) FROM big AS t JOIN s ON s.id = t.id",
    "CREATE TABLE s.t (a dbo.Phone, b int REFERENCES gone (b)) WITH (DISTRIBUTION = HASH(b))",
    "ALTER TABLE gone ADD CONSTRAINT k PRIMARY KEY (a) WITH (FILLFACTOR = 90)",
    "COPY INTO gone (a, b) FROM 'https://files.example/a.csv' WITH (FIRSTROW = 2)",
    "USE gone; GRANT SELECT ON s.t TO nobody; EXEC s.missing 1; SELECT 1 / 0",
    "DECLARE @s nvarchar(99) = N'SELECT '; SET @s += (SELECT a FROM t); EXEC (@s)",
    "SELECT (SELECT a + ',' FROM gone FOR XML PATH(''), TYPE).value('.', 'varchar(max)')",
    "CREATE PARTITION SCHEME s AS PARTITION gone ALL TO ([PRIMARY])",
    "CREATE PROC p @a sysname AS EXEC ('SELECT ' + @a + '() FROM sys.' + @a)",
    "WHILE 1 = 1 WAITFOR DELAY '10:00'",
    "CREATE PROCEDURE p AS WHILE 1 = 1 PRINT 1\nGO\nEXEC p",
    "CREATE FUNCTION f() RETURNS int BEGIN WHILE 1 = 1 CONTINUE RETURN 1 END\nGO\nPRINT dbo.f()",
]

REFUSED = [
    ("SELECT a FROM gone WHERE b = ABS(NO_SUCH(c))", "the function NO_SUCH"),
    ("SELECT SUM(a) OVER (PARTITION BY CAST(b AS geography)) FROM gone", "nvarchar to geography"),
    ("SELECT t.doc.value('..', 'int') FROM gone AS t", "the XQuery"),
    ("SELECT place.STAsText() FROM gone", "the method STAsText()"),
    ("SELECT sys.fn_no_such(a) FROM gone", "sys.fn_no_such"),
    ("SELECT * FROM gone, fn_no_such(1)", "sys.fn_no_such"),
    ("SELECT CONVERT(varchar, CAST(a AS date), 130) FROM gone", "Hijri"),
    ("SELECT CAST(a AS date) AS a FROM gone FOR XML EXPLICIT", "FOR XML EXPLICIT"),
    ("SELECT * FROM gone PIVOT (MAX(a) FOR b IN (x)) AS p, OPENJSON(NO_SUCH(p.x))", "NO_SUCH"),
    ("SELECT a COLLATE No_Such FROM gone", "No_Such"),
    ("SELECT DATEADD(fortnight, 1, a) FROM gone", "fortnight"),
    ("SELECT 1 FROM gone JOIN other WITH (NO_SUCH) ON 1 = 1", "the table hint NO_SUCH"),
    ("DELETE gone OPTION (NO_SUCH)", "the hint NO_SUCH"),
    ("SELECT 1 FROM gone, sys.no_such", "sys.no_such"),
    ("SELECT 1 FROM gone, msdb.dbo.sysalerts", "msdb.sysalerts"),
    ("SELECT 1 FROM gone, master..spt_values", "spt_values"),
    ("SELECT 1 FROM gone, far.db.dbo.t", "linked servers"),
    ("SELECT t.no_such FROM gone, sys.tables AS t", "the column no_such of sys.tables"),
    ("SELECT no_such FROM (SELECT * FROM sys.tables) AS d", "the column no_such of sys.tables"),
    ("IF 1 = 0 EXEC sp_no_such @undeclared", "the procedure sp_no_such"),
    ("BEGIN TRY PRINT 1 END TRY BEGIN CATCH DBCC NO_SUCH END CATCH", "DBCC NO_SUCH"),
    ("SET NOCOUNT, NO_BROWSETABLE ON", "SET NO_BROWSETABLE ON"),
    ("RAISERROR (50001, 16, 1)", "RAISERROR with a message number"),
    ("CREATE PROCEDURE s.p @a dbo.Gone AS SET @a = NO_SUCH()", "NO_SUCH"),
    ("CREATE FUNCTION s.f() RETURNS int BEGIN RETURN NO_SUCH() END", "NO_SUCH"),
    ("CREATE TRIGGER g ON gone AFTER INSERT AS SELECT NO_SUCH(a) FROM inserted", "NO_SUCH"),
    ("CREATE VIEW s.v AS SELECT NO_SUCH(a) AS a FROM gone", "NO_SUCH"),
    ("CREATE VIEW v AS SELECT CAST(a AS date) a FROM t\nGO\nCREATE INDEX i ON v (a)", "on views"),
    ("EXEC ('EXEC (''SELECT NO_SUCH()'')')", "NO_SUCH"),
    ("CREATE PROC p @t sysname AS SET @t = 'SELECT NO_SUCH() FROM ' + @t EXEC (@t)", "NO_SUCH"),
    ("EXEC sp_executesql N'SELECT @a', N'@a geometry', NULL", "the type geometry"),
    ("DECLARE @s varchar(99) IF 1 = 1 SET @s = 'DBCC X' ELSE SET @s = '' EXEC (@s)", "DBCC X"),
    ("CREATE TABLE t (a dbo.Gone) WITH (NO_SUCH = ON)", "the option NO_SUCH"),
    ("CREATE TABLE t WITH (NO_SUCH = ON) AS SELECT CAST(a AS date) a FROM gone", "NO_SUCH"),
    ("ALTER TABLE gone ADD UNIQUE (a) WITH (IGNORE_DUP_KEY = ON)", "IGNORE_DUP_KEY"),
    ("ALTER INDEX i ON gone REBUILD WITH (NO_SUCH = ON)", "the option NO_SUCH"),
    ("UPDATE STATISTICS gone WITH NO_SUCH", "the option NO_SUCH"),
    ("BULK INSERT gone FROM 'a' WITH (DATA_SOURCE = 'gone', NO_SUCH = 1)", "the option NO_SUCH"),
    ("ALTER DATABASE gone SET TRUSTWORTHY ON", "TRUSTWORTHY"),
    ("ALTER LOGIN gone WITH NO_SUCH = ON", "the option NO_SUCH"),
    ("GRANT NO_SUCH ON gone TO nobody", "NO_SUCH"),
    ("SELECT FROM", "syntax"),
    ("EXEC ('SELECT FROM')", "syntax"),
    (":connect far", ":connect"),
]


class Check(ProgramTest):
    def problems(self, scripts, status):
        for i, script in enumerate(scripts):
            self.write(f"scripts/{i:03}.sql", script)
        output = self.call("check", "scripts", "--format", "jsonl", status=status)[0]
        reports = [json.loads(line) for line in output.splitlines()]
        for report in reports:
            self.assertEqual(report["supported"], not report["problems"])
        return [report["problems"] for report in reports]

    def test_needs_no_objects_and_runs_nothing(self):
        self.assertEqual(self.problems(SUPPORTED, 0), [[]] * len(SUPPORTED))

    def test_finds_what_is_refused_behind_missing_objects(self):
        found = self.problems([script for script, _ in REFUSED], 1)
        for (script, named), problems in zip(REFUSED, found, strict=True):
            with self.subTest(script):
                self.assertEqual(len(problems), 1, problems)
                self.assertIn(named, problems[0]["feature"] + problems[0]["message"])

    def test_a_procedure_of_another_file_is_no_system_procedure(self):
        scripts = ["EXEC sp_load", "CREATE PROCEDURE sp_load AS RETURN"]
        self.assertEqual(self.problems(scripts, 0), [[], []])

    def test_ranks_features_and_names_places(self):
        self.write("a.sql", "SELECT 1")
        self.write("b.sql", "PRINT 1\nGO\n:r parts/c.txt\nSELECT AA(ZZ()), ZZ()")
        self.write("parts/c.txt", "\n  DBCC NO_SUCH\n")
        self.write("parts/d.SQL", "SELECT ZZ()", "utf-16")
        self.write("parts/e.dtsx", "<x/>")
        output = self.call("check", "a.sql", "b.sql", "parts", status=1)[0]
        self.assertIn("a.sql: supported\nb.sql, in parts/c.txt:2:3: ", output)
        self.assertIn("\nb.sql:4:8: 'AA' is not", output)
        self.assertIn(
            "feature\n    2      1  the function ZZ\n    1      0  DBCC NO_SUCH\n", output
        )
        self.assertIn("a package that cannot be read", output)
        self.assertTrue(output.endswith("\n1 of 4 files are supported.\n"))
        self.assertIn("\r\na.sql,1,,,\r\n", self.call("check", "a.sql", "--format", "csv")[0])

    def test_leaves_nothing_behind(self):
        self.environment["TMPDIR"] = str(self.folder)
        script = self.write("a.sql", "CREATE TABLE t (a int) INSERT t VALUES (1)")
        self.call("check", "a.sql")
        self.assertEqual(list(self.folder.iterdir()), [script])

    def test_wrong_calls(self):
        self.assertIn("gone", self.errors("check", "gone", status=2))
        self.assertIn("no .sql file", self.errors("check", "."))
