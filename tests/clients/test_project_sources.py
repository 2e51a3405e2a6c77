"""Projects that read real PostgreSQL, and `kontor serve` in SQL Server's place."""

import re
from decimal import Decimal
from pathlib import Path

from real_postgres import PostgresTest
from serving import ODBC_DRIVER, PASSWORD, Stream

EXAMPLE = Path(__file__).parents[2] / "examples/retail"


class SourceTest(PostgresTest):
    def test_the_example(self):
        self.environment["SHOP"] = self.url
        self.postgres.lines((EXAMPLE / "_shop/first_days.pgsql").read_text())
        self.call("build", EXAMPLE, "--date", "2024-02-28", "--plan")
        self.call("build", EXAMPLE, "--from", "2024-02-28", "--to", "2024-02-29")
        self.postgres.lines((EXAMPLE / "_shop/next_day.pgsql").read_text())
        for _ in range(2):
            self.call("build", EXAMPLE, "--date", "2024-03-01")
            self.assertEqual(
                self.rows("SELECT * FROM app.city_ranking ORDER BY place"),
                [
                    (1, "Bremen", 185, "large"),
                    (2, "Visby", 50, "small"),
                    (3, "Lübeck", 44, "small"),
                ],
            )
        self.assertEqual(self.rows("SELECT MAX(so_far) FROM app.revenue"), [(Decimal(279),)])
        sources = {
            edge["source"].split(".", 1)[1]
            for edge in self.records("lineage", "app.city_ranking.revenue")
        }
        self.assertEqual(
            sources,
            {"dwm.city_day.revenue", "dwd.sales.net", "ods.orders.amount", "ods.refunds.amount"},
        )

    def load(self, target, status=0):
        self.write(
            "etl/kontor.yml",
            "loads: {t: {connection: far, table: Src, watermark: at, key: k, look_back: 1h}}",
        )
        return self.errors("build", "etl", "--connection", f"far={target}", status=status)

    def test_postgres_keeps_case_and_zones_apart(self):
        self.postgres.lines("""
            CREATE TABLE "Src" (k text, at timestamptz, n numeric(5, 1), b bytea);
            INSERT INTO "Src" VALUES ('a', '2024-10-27 02:50+02', 1.5, '\\x01'),
                ('A', '2024-10-27 02:40+02', NULL, NULL)""")
        self.environment["PGTZ"] = "Europe/Berlin"
        self.load(self.url)
        self.postgres.lines("""INSERT INTO "Src" (k, at) VALUES ('a ', '2024-10-27 02:10+01')""")
        self.load(self.url)
        self.assertEqual(
            self.rows("SELECT k, CONVERT(char(5), at, 108) AS at, n, b FROM t ORDER BY at"),
            [
                ("A", "00:40", None, None),
                ("a", "00:50", Decimal("1.5"), "0x01"),
                ("a ", "01:10", None, None),
            ],
        )
        self.assertNotIn("hidden", self.load("postgresql://sa:hidden@127.0.0.1:1/x", status=1))

    def test_sql_server_and_odbc(self):
        self.environment |= dict.fromkeys(
            ("KONTOR_ADMIN_PASSWORD", "KONTOR_PASSWORD_FAR"), PASSWORD
        )
        far = ("--warehouse", "far")
        server = self.start("serve", *far, "--tds-port", "0", "--pg-port", "0", "--http-port", "0")
        port = re.findall(
            r"on port (\d+)", Stream(server.stderr.fileno()).until("The certificate is")
        )[0]
        self.call(
            "sql", "CREATE TABLE Src (k int IDENTITY, at datetime, v nvarchar(max), m money)", *far
        )
        odbc = f"odbc:Driver={ODBC_DRIVER};Server=127.0.0.1;Port={port};UID=sa;TDS_Version=7.4"
        for target in 2 * (f"sqlserver://sa@127.0.0.1:{port}/kontor", odbc):
            self.call("sql", "INSERT Src VALUES ('2024-02-29 10:00:00.003', N'é😀', 1.2345)", *far)
            self.load(target)
            self.assertEqual(
                self.rows("SELECT * FROM t ORDER BY k"),
                self.rows("SELECT * FROM Src ORDER BY k", *far),
            )
