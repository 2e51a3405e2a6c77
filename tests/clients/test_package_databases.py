"""Packages on databases outside: real PostgreSQL, and `kontor serve` in SQL Server's place."""

import re
from datetime import datetime
from decimal import Decimal

from real_postgres import PackageTest, PostgresTest
from serving import ODBC_DRIVER, PASSWORD, Stream

# isort: split
from builder import after, connection, database, sql_task, variable, xml
from flows import Flow
from program import numbers
from task_parts import DATE, LONG, NUMERIC, NVARCHAR, SINGLE_ROW, given, keep, taken

SECRET = xml("DTS:Password", "AQAAANCMnd8BFd", Name="Password", Sensitive=1, Encrypted=1)
FAR = connection("Far", "OLEDB", "Data Source=far.invalid;User ID=sa;Provider=SQLNCLI11", SECRET)
TEXT = "é' ? \\ 😀" + "x" * 9000
VALUES = (
    variable("Text", TEXT),
    variable("Day", datetime(2024, 2, 29, 13, 5, 9)),
    variable("Price", Decimal("12.345")),
)
GIVEN = [given(0, "Text", NVARCHAR), given(1, "Day", DATE), given(2, "Price", NUMERIC)]
# The types of SSIS, T-SQL and PostgreSQL, and a value.
COLUMNS = {
    "n": ("i4", "int", "int", "n"),
    "flag": ("bool", "bit", "boolean", "n % 2"),
    "big": ("i8", "bigint", "bigint", "9223372036854775807"),
    "tenth": ("r8", "float", "float8", "0.1e0 + 0.2e0"),
    "price": ("numeric 38 4", "decimal(38, 4)", "numeric(38, 4)", "-12345678901234567890123.4567"),
    "words": ("wstr 20", "nvarchar(20)", "varchar(20)", "IIF(n = 1, N'', N'é\t\\N\r\n😀')"),
    "bytes": ("bytes 4", "varbinary(4)", "bytea", "IIF(n = 1, 0x, 0x005CFF00)"),
    "d": ("dbDate", "date", "date", "'0001-01-01'"),
    "t": ("dbTimeStamp", "datetime", "timestamp", "'2024-02-29T23:59:59.997'"),
    "fine": ("dbTimeStamp2", "datetime2", "timestamp", "'0099-01-02 03:04:05.123456'"),
    "clock": ("dbTime2", "time", "time", "'03:04:05.123456'"),
    "cash": ("cy", "money", "numeric(19, 4)", "-1.2345"),
    "id": ("guid", "uniqueidentifier", "uuid", "NEWID()"),
}


class Outside:
    """What holds for every database outside."""

    def far(self, sql, *bindings, parts=(), status=0, **settings):
        return self.run_package(
            *(database(), FAR, *VALUES, variable("N", 0), *parts),
            sql_task("Far", sql, on="Far", bindings=bindings, settings=settings),
            words=("--connection", f"Far={self.url}"),
            status=status,
        )

    def test_values_go_there_and_come_back(self):
        self.far(f"CREATE TABLE trip (t {self.text}, d {self.moment}, p decimal(9, 3))")
        self.far("INSERT INTO trip VALUES (?, ?, ?)", *GIVEN)
        names = ("T", "D", "P")
        self.far(
            "SELECT t, d, p * 2 AS p FROM trip WHERE t = ? AND d = ? AND p = ?",
            *GIVEN,
            *(taken(name, name) for name in names),
            parts=[
                *(variable("T", ""), variable("D", datetime(2000, 1, 1)), variable("P", 0.0)),
                sql_task(
                    "Keep",
                    "SELECT ? AS t, CAST(? AS datetime2(0)) AS d, ? AS p INTO Kept",
                    bindings=[given(0, "T", NVARCHAR), given(1, "D", DATE), given(2, "P", 5)],
                ),
                after("Far", "Keep"),
            ],
            **SINGLE_ROW,
        )
        self.assertEqual(
            self.rows("SELECT * FROM Kept"), [(TEXT, "2024-02-29 13:05:09", Decimal("24.69"))]
        )

    def copy(self, source, table, far_end, status=0):
        flow = Flow()
        rows = flow.query(source, **{name: kinds[0] for name, kinds in COLUMNS.items()})
        flow.table(rows, table, *COLUMNS)
        flow.components[far_end] = flow.components[far_end].replace("[Warehouse]", "[Far]")
        flow.components = [
            re.sub('Type="db.*?2"', r'\g<0> scale="7"', each) for each in flow.components
        ]
        words = ("--connection", f"Far={self.url}")
        self.run_package(database(), FAR, flow.task(), words=words, status=status)

    def test_a_data_flow_of_every_type_goes_there_and_comes_back(self):
        def columns(dialect):
            return ", ".join(f"{name} {kinds[dialect]}" for name, kinds in COLUMNS.items())

        values = ", ".join(kinds[3] for kinds in COLUMNS.values())
        self.call(
            "sql",
            f"CREATE TABLE sent ({columns(1)}); CREATE TABLE back ({columns(1)});"
            f"INSERT sent SELECT {values} FROM {numbers(3)} WHERE n < 250;"
            "INSERT sent (n) VALUES (NULL)",
        )
        self.far(f"CREATE TABLE every ({columns(self.dialect)}, UNIQUE (n))")
        self.copy("SELECT * FROM sent UNION ALL SELECT * FROM sent", '"every"', 1, status=1)
        self.copy("SELECT * FROM sent", '"every"', 1)
        self.copy("SELECT * FROM every", "back", 0)
        sent = self.rows("SELECT * FROM sent ORDER BY n")
        self.assertEqual((len(sent), self.rows("SELECT * FROM back ORDER BY n")), (251, sent))

    def test_errors_and_time_outs(self):
        self.assertIn("nowhere", self.far("SELECT * FROM nowhere", status=1))
        self.assertIn("within its 1 seconds", self.far(self.sleep, TimeOut=1, status=1))


class PostgresConnectionTest(Outside, PostgresTest):
    text, moment, sleep = "text", "timestamp", "SELECT pg_sleep(300)"
    dialect = 2

    def test_its_own_strings_and_brackets(self):
        sql = r"SELECT (ARRAY[?::int])[1] + length($x$ ?' $x$ || E'\'?') AS n"
        parts = (keep("N"), after("Far", "Keep"))
        self.far(sql, given(0, "N", LONG), taken("n", "N"), parts=parts, **SINGLE_ROW)
        self.assertEqual(self.rows("SELECT * FROM Kept"), [("6",)])

    def test_a_password_is_asked_for_by_name(self):
        self.postgres.lines("CREATE USER ann PASSWORD 'right one'")
        rules = self.postgres.data / "pg_hba.conf"
        rules.write_text("local all ann scram-sha-256\n" + rules.read_text())
        self.postgres.lines("SELECT pg_reload_conf(), pg_sleep(0.2)")
        self.url = self.url.replace("sa@", "ann@")
        self.assertIn("KONTOR_PASSWORD_FAR", self.far("SELECT 1", status=1))
        self.environment["KONTOR_PASSWORD_FAR"] = "wrong one"
        self.assertNotIn("wrong one", self.far("SELECT 1", status=1))
        self.environment["KONTOR_PASSWORD_FAR"] = "right one"
        self.far("SELECT 1")


class ServedTest(PackageTest):
    text, moment, sleep = "nvarchar(max)", "datetime", "WAITFOR DELAY '00:05:00'"
    dialect = 1

    def setUp(self):
        super().setUp()
        self.environment |= dict.fromkeys(
            ("KONTOR_ADMIN_PASSWORD", "KONTOR_PASSWORD_FAR"), PASSWORD
        )
        server = self.start(
            "serve", "--warehouse", "far", "--tds-port", "0", "--pg-port", "0", "--http-port", "0"
        )
        greeting = Stream(server.stderr.fileno()).until("The certificate is")
        self.port = re.findall(r"on port (\d+)", greeting)[0]
        self.url = f"sqlserver://127.0.0.1:{self.port}/kontor"


class SqlServerTest(Outside, ServedTest):
    def test_outputs(self):
        self.far("CREATE PROC p @t nvarchar(max), @d datetime, @n int OUTPUT AS SET @n = DAY(@d)")
        parts = (keep("N"), after("Far", "Keep"))
        self.far("{call p(?, ?, ?)}", *GIVEN[:2], given(2, "N", LONG, "Output"), parts=parts)
        self.assertEqual(self.rows("SELECT * FROM Kept"), [("29",)])

    def test_an_error_in_the_middle_of_a_batch(self):
        sql = "CREATE TABLE t (n int); RAISERROR('midway', 16, 1); INSERT t VALUES (1)"
        self.assertIn("midway", self.far(sql, status=1))

    def test_passwords(self):
        self.environment["KONTOR_PASSWORD_FAR"] = "wrong};one"
        errors = self.far("SELECT 1", status=1)
        self.assertIn("Login failed", errors)
        self.assertNotIn("wrong", errors)
        del self.environment["KONTOR_PASSWORD_FAR"]
        self.assertIn("KONTOR_PASSWORD_FAR", self.far("SELECT 1", status=1))


class OdbcTest(Outside, ServedTest):
    def setUp(self):
        super().setUp()
        self.url = f"odbc:Driver={ODBC_DRIVER};Server=127.0.0.1;Port={self.port};TDS_Version=7.4"
