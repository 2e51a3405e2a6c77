"""The lineage of data flows."""

import script_parts
from builder import database
from flows import REDIRECT, Flow, ref

EDGES = """SELECT CONCAT_WS('.', source_name, source_column) + '>' +
             CONCAT_WS('.', target_name, target_column) AS edge
           FROM sys.dm_lineage WHERE package IS NOT NULL AND source_name IS NOT NULL"""


class Lineage(script_parts.ScriptTest):
    def setUp(self):
        super().setUp()
        self.call(
            "sql",
            """CREATE TABLE s (k int, n int); CREATE TABLE r (id int, label int);
               CREATE TABLE t (twice int, label int); CREATE TABLE u (k int);
               INSERT s VALUES (1, 2); INSERT r VALUES (1, 3)
               GO
               CREATE PROCEDURE p AS SET NOCOUNT ON; SELECT * INTO #s FROM s; SELECT * FROM #s""",
        )

    def edges(self, flow):
        self.run_package(database(), flow.task())
        return {row[0] for row in self.rows(EDGES)}

    def test_through_a_split_a_lookup_and_a_sort(self):
        flow = Flow()
        rows = flow.derive(flow.query("SELECT k, n FROM s", k="i4", n="i4"), twice=("i4", "#n * 2"))
        rows, others = flow.split(rows, "#k > 0")
        rows, _ = flow.lookup(rows, "SELECT id, label FROM r", {"k": "id"}, label="i4")
        rows = flow.sort(rows, twice=1, label=2)
        flow.table(rows, "t", on_fault=REDIRECT, twice="twice_", label="label_")
        flow.table(others, "u", "k")
        expected = {"s>t", "r>t", "s.n>t.twice", "r.label>t.label", "s>u", "s.k>u.k"}
        self.assertEqual(self.edges(flow), expected)

    def test_from_a_procedure_and_past_a_command(self):
        flow = Flow()
        rows = flow.command(flow.query("EXEC p", k="i4", n="i4"), "DECLARE @n int = ?", "n")
        flow.table(rows, "u", "k")
        self.assertEqual(self.edges(flow), {"s>u", "s.k>u.k"})

    def test_through_a_pivot(self):
        flow = Flow()
        rows = flow.query("SELECT k, id, n FROM s, r", k="i4", id="i4", n="i4")
        read = [flow.read(name, PivotUsage=n + 1) for n, name in enumerate(("k", "id", "n"))]
        made = [
            flow.column("label", "i4", SourceColumn=ref("k")),
            flow.column("twice", "i4", SourceColumn=ref("n"), PivotKeyValue=1),
        ]
        flow.table(flow.add("Pivot", [(rows, read)], [made]), "t", "label", "twice")
        self.assertEqual(self.edges(flow), {"s>t", "r>t", "s.k>t.label", "s.n>t.twice"})

    def test_through_a_script(self):
        flow, script = Flow(), script_parts.Flow()
        rows = flow.query("SELECT k, n FROM s", k="i4", n="i4")
        script.columns["n"] = script_parts.column("n", "i4")
        made = script_parts.Output(
            columns=[script_parts.column("twice", "i4")], is_synchronous=True
        )
        code = "public override void In_ProcessInputRow(InBuffer Row) { Row.twice = Row.n * 2; }"
        script.add("Script", code, made, after=rows, reads=["n"])
        flow.components += script.components
        flow.paths += script.paths
        flow.types["twice"] = "i4"
        flow.table("Script.Out", "t", "twice", label="k")
        self.assertEqual(self.edges(flow), {"s>t", "s.k>t.label", "s.n>t.twice"})
