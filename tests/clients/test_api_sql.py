"""Tabs, results, exports and charts."""

import csv
import io
import random
import zipfile
from xml.etree import ElementTree

from console import ConsoleTest
from program import numbers
from serving import FOREVER, eventually


def errors_of(state):
    return [(e["number"], e["line"], e["column"]) for e in state["events"] if e["kind"] == "error"]


class Tabs(ConsoleTest):
    def test_each_dialect_has_its_own_answers(self):
        for dialect, half in (("tsql", "3"), ("spark", "3.5"), ("postgres", "3")):
            self.assertEqual(self.admin.rows("SELECT 7 / 2", dialect=dialect), [[half]])
            state = self.admin.run("SELECT 1;\nSELECT  missing", self.admin.tab(dialect=dialect))
            self.assertEqual((state["status"], errors_of(state)), ("failed", [(207, 2, 9)]))

    def test_values_keep_their_digits_and_their_text(self):
        text = '<b>订单</b> "\\ 😀\n'
        state = self.admin.run(f"SELECT 12345678901234567890.10 AS n, N'{text}' AS t, NULL, 0x01")
        columns = state["results"][0]["columns"]
        self.assertEqual(columns[0], {"name": "n", "type": "decimal(22,2)", "kind": "number"})
        self.assertEqual(
            self.admin.get("tabs", state["id"], "results", 0)["rows"],
            [["12345678901234567890.10", text, None, "0x01"]],
        )
        long = self.admin.rows("SELECT REPLICATE(CAST(N'é' AS nvarchar(max)), 5000)")
        self.assertEqual(long, [["é" * 4000 + "…"]])

    def test_a_tab_is_a_session_of_its_own(self):
        first = self.admin.run("CREATE TABLE #t (n int); USE master")
        self.assertEqual(first["database"], "master")
        self.assertEqual(self.admin.run("SELECT * FROM #t", first["id"])["status"], "succeeded")
        self.assertEqual(self.admin.run("SELECT * FROM #t")["status"], "failed")
        for other in (self.user("clerk"), self.visitor().sign_in()):
            self.refused(404, "no such tab", other.get, "tabs", first["id"])
            self.refused(404, "no such tab", other.get, "tabs", first["id"], "results", 0)

    def test_batches_go_on_after_an_error(self):
        state = self.admin.run("PRINT 'a'\nGO 2\nSELECT FROM\nGO\nSELECT 1")
        kinds = [event["kind"] for event in state["events"]]
        self.assertEqual(kinds, ["message", "message", "error", "result", "count"])
        self.assertEqual(errors_of(state)[0][1:], (3, 8))
        self.write("secret.sql", "SELECT 1")
        self.assertEqual(self.admin.run(":r secret.sql")["results"], [])

    def test_messages_come_while_it_runs_and_a_cancel_rolls_back(self):
        tab = self.admin.run("CREATE TABLE t (n int)")["id"]
        self.admin.post(
            "tabs", tab, "run", sql=f"BEGIN TRAN; INSERT t VALUES (1); PRINT 'in'; {FOREVER}"
        )
        message = {"kind": "message", "text": "in"}
        eventually(lambda: message in self.admin.get("tabs", tab)["events"])
        self.refused(409, "running", self.admin.post, "tabs", tab, "run", sql="SELECT 1")
        self.admin.post("tabs", tab, "cancel")
        state = self.admin.finish(tab)
        self.assertEqual((state["status"], state["inTransaction"]), ("cancelled", False))
        self.assertEqual(self.admin.run("SELECT * FROM t", tab)["results"][0]["rowCount"], 0)

    def test_kill_ends_a_tab(self):
        state = self.admin.run("SELECT @@SPID")
        [[session]] = self.admin.get("tabs", state["id"], "results", 0)["rows"]
        self.call("sql", f"KILL {session}")
        self.refused(404, "", self.admin.get, "tabs", state["id"])

    def test_a_plan_runs_nothing(self):
        self.admin.rows("CREATE TABLE t (n int); INSERT t VALUES (1)")
        for dialect in ("tsql", "spark", "postgres"):
            tab = self.admin.tab(dialect=dialect)
            state = self.admin.run("SELECT n FROM t", tab, explain=True)
            self.assertGreater(state["results"][0]["rowCount"], 1)
            self.assertEqual(
                errors_of(self.admin.run("SELECT x FROM t", tab, explain=True)), [(207, 1, 8)]
            )
            self.admin.run("DELETE FROM t", tab, explain=True)
            state = self.admin.run("SELECT 1; DELETE FROM t", tab, explain=True)
            self.assertIn("one statement", state["events"][0]["message"])
        self.assertEqual(self.admin.rows("SELECT n FROM t"), [["1"]])

    def test_any_page_of_a_million_rows(self):
        state = self.admin.run(f"SELECT n FROM {numbers(6)} ORDER BY n")
        self.assertEqual(state["results"][0]["rowCount"], 1_000_000)
        chance = random.Random(1)
        for offset in (0, 2047, 999_999, 1_000_000, *chance.sample(range(1_000_000), 20)):
            limit = chance.randint(1, 1000)
            page = self.admin.get("tabs", state["id"], "results", 0, offset=offset, limit=limit)
            wanted = range(offset, min(offset + limit, 1_000_000))
            self.assertEqual(page["rows"], [[str(n)] for n in wanted])
        self.assertEqual(list(self.warehouse.glob("result-*")), [])

    def test_what_a_run_keeps_is_limited(self):
        loop = "SET NOCOUNT ON; DECLARE @i int = 0; WHILE @i < {} BEGIN SET @i += 1; {} END; "
        state = self.admin.run(loop.format(10_100, "PRINT @i") + "SELECT 1 / 0")
        self.assertIn("too many messages", state["events"][10_000]["text"])
        self.assertEqual(state["events"][10_001]["number"], 8134)
        state = self.admin.run(loop.format(101, "SELECT @i"))
        self.assertEqual(len(state["results"]), 100)
        self.assertIn("left out", state["events"][-1]["text"])

    def test_completion_has_only_what_the_login_sees(self):
        self.admin.rows("CREATE TABLE shown (a int, b int); CREATE TABLE hidden (c int)")
        clerk = self.user("clerk", "GRANT SELECT ON shown TO clerk")
        names = clerk.get("completion", database="kontor")
        self.assertEqual(
            names["tables"], [{"schema": "dbo", "name": "shown", "columns": ["a", "b"]}]
        )
        self.assertIn("DATEADD", names["functions"])
        spark = [name.lower() for name in clerk.get("completion", dialect="spark")["functions"]]
        self.assertIn("collect_list", spark)


class IdleTransactions(ConsoleTest):
    options = ("--idle-transaction-timeout", "1")

    def test_a_tab_does_not_hold_its_locks_for_ever(self):
        tab = self.admin.run("CREATE TABLE t (n int); BEGIN TRAN; INSERT t VALUES (1)")["id"]
        self.assertEqual(self.admin.rows("INSERT t VALUES (2); SELECT n FROM t"), [["2"]])
        self.refused(404, "", self.admin.get, "tabs", tab)


class Exports(ConsoleTest):
    def export(self, sql, kind):
        tab = self.admin.run(sql)["id"]
        return self.admin.send("GET", f"/api/tabs/{tab}/results/0/export?format={kind}")

    def test_csv_has_no_formula(self):
        texts = ["=1+1", "+1", "-1", "@A1", "\t=1", " =1", "＝1"]
        values = ", ".join(f"N'{text}'" for text in texts)
        response = self.export(f"SELECT -1.50 AS [=A1], NULL, 'a\"b,\nc', {values}", "csv")
        self.assertIn("attachment", response.getheader("Content-Disposition"))
        self.assertTrue(response.data.startswith(b"\xef\xbb\xbf"))
        header, row = csv.reader(io.StringIO(response.data.decode("utf-8-sig"), newline=""))
        self.assertEqual(header[0], "'=A1")
        self.assertEqual(row, ["-1.50", "", 'a"b,\nc', *(f"'{text}" for text in texts)])

    def test_a_workbook_has_text_as_text(self):
        sql = "SELECT '=1+1' AS a, -1.5 AS b, 1234567890123456 AS c, NULL AS d, '007' AS e"
        archive = zipfile.ZipFile(io.BytesIO(self.export(sql, "xlsx").data))
        sheet = ElementTree.fromstring(archive.read("xl/worksheets/sheet1.xml"))
        self.assertEqual(sheet.findall(".//{*}f"), [])
        self.assertEqual(
            [(cell.get("t"), "".join(cell.itertext())) for cell in sheet[0][1]],
            [
                ("inlineStr", "=1+1"),
                (None, "-1.5"),
                ("inlineStr", "1234567890123456"),
                (None, ""),
                ("inlineStr", "007"),
            ],
        )

    def test_any_text_comes_back_from_a_workbook(self):
        chance = random.Random(2)
        parts = [
            "<",
            "&",
            ">",
            "_x0041_",
            "_x",
            "_",
            "\r",
            "\n",
            "\t",
            "\x01",
            "\uffff",
            "é",
            "😀",
            " ",
        ]
        texts = ["a" + "".join(chance.choices(parts, k=6)) + "z" for _ in range(200)]
        values = ", ".join(f"({i}, N'{text}')" for i, text in enumerate(texts))
        sql = f"SELECT * FROM (VALUES {values}) AS v (i, t) ORDER BY i"
        self.write("back.xlsx", self.export(sql, "xlsx").data)
        self.call("import", "back.xlsx")
        self.assertEqual(self.rows("SELECT i, t FROM back ORDER BY i"), list(enumerate(texts)))

    def test_an_export_is_whole_or_refused(self):
        self.assertEqual(
            self.export(f"SELECT n FROM {numbers(5)}", "csv").data.count(b"\n"), 100_001
        )
        long = "SELECT REPLICATE(CAST('x' AS varchar(max)), 40000)"
        self.assertIn(b"x" * 40_000, self.export(long, "csv").data)
        self.assertEqual(self.export(long, "xlsx").status, 413)
        many = f"SELECT TOP (1048576) n FROM {numbers(7)}"
        self.assertEqual(self.export(many, "xlsx").status, 413)
        cut = "SELECT 1 / (value - 2000000) FROM GENERATE_SERIES(1, 2000000)"
        self.assertEqual(self.export(cut, "csv").status, 409)


class Charts(ConsoleTest):
    CHART = {
        "title": "Sales",
        "kind": "bar",
        "dialect": "tsql",
        "database": "kontor",
        "x": "n",
        "y": ["n"],
    }

    def test_they_last_and_belong_to_their_login(self):
        self.admin.rows("CREATE TABLE t (n int); INSERT t VALUES (7)")
        clerk = self.user("clerk")
        chart = clerk.post("charts", **self.CHART, sql="SELECT n FROM t", dashboard="Shops")
        self.refused(403, "SELECT permission", clerk.post, "charts", chart["id"], "data")
        self.admin.rows("GRANT SELECT ON t TO clerk")
        self.assertEqual(clerk.post("charts", chart["id"], "data")["rows"], [["7"]])
        chart = clerk.put("charts", chart["id"], **chart | {"kind": "pie"})
        self.assertEqual(self.admin.get("charts"), {"charts": []})
        self.refused(404, "", self.admin.delete, "charts", chart["id"])
        self.refused(404, "", self.admin.put, "charts", chart["id"], **chart)
        self.stop()
        self.serve()
        clerk = self.visitor().sign_in("clerk")
        self.assertEqual(clerk.get("charts"), {"charts": [chart]})
        clerk.delete("charts", chart["id"])
        self.assertEqual(clerk.get("charts"), {"charts": []})

    def test_their_number_is_limited(self):
        for _ in range(200):
            self.admin.post("charts", **self.CHART, sql="SELECT 1 AS n")
        self.refused(429, "200", self.admin.post, "charts", **self.CHART, sql="SELECT 1 AS n")

    def test_a_chart_is_one_query_with_limited_rows(self):
        for sql in ("DELETE t", "SELECT 1 AS n INTO t", "SELECT 1; DROP TABLE t", "EXEC p"):
            self.refused(400, "This takes", self.admin.post, "charts", **self.CHART, sql=sql)
        chart = self.admin.post("charts", **self.CHART, sql=f"SELECT n FROM {numbers(6)}")
        data = self.admin.post("charts", chart["id"], "data")
        self.assertEqual((len(data["rows"]), data["truncated"]), (5000, True))
