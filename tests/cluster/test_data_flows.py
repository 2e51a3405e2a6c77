"""A data flow gives the same rows, counts and errors on the cluster as on the embedded engine."""

import sys

from clusters import ROOT, ClusterTest

sys.path.append(str(ROOT / "tests/packages"))

from builder import PackageTest, chain, database, expression, sql_task, variable
from flows import IGNORE, REDIRECT, Flow, code, errors, flat_file

PATH = "C:\\data\\in.txt"
NUMBERS = ["7", "-1", "0.5", "2.5", "3.55", "1,234.5", "256", "99999999999", "abc", " 12 ", ""]
MOMENTS = ["2024-02-29", "2/29/2024 1:05 PM", "29.02.2024", "2023-02-29", "2024-02-29 13:05:01.12"]
FIELDS = [*NUMBERS, *MOMENTS, "Señora", "仓库"]


class DataFlows(ClusterTest, PackageTest):
    def on_both(self, setup, *parts, status=0, shown="SELECT * FROM shown"):
        """Returns what the table has, or the error, once both engines have agreed on it."""
        outcomes = []
        for name in ("embedded", "cluster"):
            self.environment["KONTOR_WAREHOUSE"] = str(self.folder / name)
            if name == "cluster":
                self.init()
            self.call("sql", setup)
            said = self.run_package(database(), *parts, status=status)
            failures = [line for line in said.splitlines() if "has failed" in line]
            outcomes.append((self.rows(shown), failures))
        self.assertEqual(outcomes[1], outcomes[0])
        return outcomes[0]

    def test_conversions_and_expressions(self):
        self.write("data/in.txt", "".join(f"{n}|{field}\r\n" for n, field in enumerate(FIELDS)))
        numbers = f'(#n < {len(NUMBERS)} ? #s : "x")'
        moments = f'(#n < {len(NUMBERS)} ? "x" : #s)'
        columns = {
            "a": ("i4", f"(DT_I4){numbers}", "int"),
            "b": ("ui1", f"(DT_UI1){numbers}", "int"),
            "c": ("numeric 9 1", f"(DT_NUMERIC, 9, 1){numbers} * 3", "decimal(9,1)"),
            "d": ("r8", f"(DT_R8){numbers} / (#n - 1)", "float"),
            "e": ("dbTimeStamp", f'DATEADD("month", #n, (DT_DBTIMESTAMP){moments})', "datetime2"),
            "f": ("i4", f'DATEPART("week", (DT_DBDATE){moments}) + 100 / (#n - 11)', "int"),
            "g": ("str 4", "(DT_STR, 4, 1252)UPPER(TRIM(#s))", "nvarchar(9)"),
            "h": (
                "wstr 9",
                'SUBSTRING(#s, #n, 2) + RIGHT(REPLACE(#s, "2", "z"), 2)',
                "nvarchar(9)",
            ),
            "i": ("wstr 9", '(DT_WSTR, 9)(LEN(#s) * FINDSTRING(#s, "2", 1))', "nvarchar(9)"),
        }
        flow = Flow()
        rows = flow.derive(
            flow.file("In", n="i4", s="wstr 40"),
            IGNORE,
            **{name: column[:2] for name, column in columns.items()},
        )
        flow.table(rows, "shown", "n", *columns)
        declared = ", ".join(f"{name} {column[2]}" for name, column in columns.items())
        shown, _ = self.on_both(
            f"CREATE TABLE shown (id int IDENTITY, n int, {declared})",
            flow.task(),
            flat_file("In", PATH, "ns", "|", CodePage=65001),
        )
        self.assertEqual([row[:3] for row in shown[:2]], [(1, 0, 7), (2, 1, -1)])

    def lookup(self, on_miss):
        self.write("data/in.txt", "1,a\r\n2,B\r\n3,b\r\n4,\r\n5,a\r\n")
        flow = Flow()
        rows, _ = flow.lookup(
            flow.file("In", n="i4", s="wstr 9"), "SELECT * FROM known", {"s": "k"}, on_miss, v="i4"
        )
        setup = """CREATE TABLE known (k nvarchar(9), v int);
                   INSERT known VALUES ('a', 1), ('b', 2), ('a', 3);
                   CREATE TABLE shown (id int IDENTITY, n int, v int)"""
        return flow, rows, setup

    def test_a_lookup_takes_the_first_match_and_redirects_the_rest(self):
        flow, rows, setup = self.lookup(REDIRECT)
        flow.table(
            flow.add("RowCount", [(rows, [])], [[]], VariableName="User::Rows"), "shown", "n", "v"
        )
        flow.table(errors(rows), "shown", "n", v=code(rows))
        later = sql_task(
            "Later",
            "SELECT 1",
            expression(
                "SqlStatementSource", '"INSERT shown VALUES (9, " + (DT_WSTR, 9)@[User::Rows] + ")"'
            ),
        )
        shown, _ = self.on_both(
            setup,
            flow.task(),
            later,
            variable("Rows", 0),
            *chain("Flow", "Later"),
            flat_file("In", PATH, "ns"),
            shown="SELECT n, v FROM shown ORDER BY n",
        )
        self.assertEqual(
            shown, [(1, 1), (2, -1071607778), (3, 2), (4, -1071607778), (5, 1), (9, 3)]
        )

    def test_a_row_that_fails_is_named_and_nothing_is_stored(self):
        flow, rows, setup = self.lookup("FailComponent")
        flow.table(rows, "shown", "n", "v")
        shown, failures = self.on_both(setup, flow.task(), flat_file("In", PATH, "ns"), status=1)
        self.assertEqual(shown, [])
        self.assertIn("Row 2: Row yielded no match during lookup: s = 'B'", failures[0])

    def test_check_names_what_the_cluster_cannot_compute(self):
        flow = Flow()
        rows = flow.derive(flow.file("In", s="wstr 9"), t=("wstr 9", 'TOKEN(#s, ";", 2)'))
        flow.table(rows, "shown", "t")
        path = self.save(database(), flow.task(), flat_file("In", PATH, "ns"))
        self.call("check", path)
        self.assertIn("TOKEN", self.call("check", path, "--cluster", status=1)[0])
