"""kontor lineage. What the edges are is tested in tests/sql/lineage."""

from program import ProgramTest

DIAMOND = """CREATE TABLE a (x int, y int); SELECT x, y INTO b FROM a; SELECT x INTO c FROM b
GO
CREATE VIEW v AS SELECT y FROM b
GO
CREATE TABLE d (z int)
GO
CREATE PROCEDURE fill AS INSERT d SELECT x + y FROM c, v
GO
EXEC fill"""


class Lineage(ProgramTest):
    def setUp(self):
        super().setUp()
        self.call("sql", DIAMOND)

    def edges(self, *words):
        found = self.records("lineage", *words)
        return [f"{e['source']}>{e['target']}".replace("kontor.dbo.", "") for e in found]

    def test_a_tree_shows_each_branch_once(self):
        expected = """\
kontor.dbo.d  (by kontor.dbo.fill)
├── kontor.dbo.c
│   └── kontor.dbo.b
│       └── kontor.dbo.a
└── kontor.dbo.v  (view)
    └── kontor.dbo.b ...
"""
        self.assertEqual(self.call("lineage", "D")[0], expected)

    def test_directions_and_depths(self):
        self.assertEqual(self.edges("d", "--depth", "2"), ["c>d", "v>d", "b>c", "b>v"])
        self.assertEqual(self.edges("a.y", "--downstream"), ["a.y>b.y", "b.y>v.y", "v.y>d.z"])
        self.assertEqual(self.edges("a"), [])
        for name in ("dbo.c.x", "kontor.dbo.c.X", "kontor..c.x", "[c].[x]"):
            self.assertEqual(self.edges(name, "-d", "kontor"), ["b.x>c.x", "a.x>b.x"])
        self.assertEqual(self.edges("kontor.dbo.b", "-d", "master"), ["a>b"])

    def test_a_cycle_ends(self):
        self.call("sql", "INSERT a (x) SELECT x FROM c")
        self.assertEqual(self.edges("c"), ["b>c", "a>b", "c>a"])
        self.assertTrue(self.call("lineage", "c")[0].endswith("kontor.dbo.c ...\n"))

    def test_names_stay_text(self):
        self.call("sql", "SELECT x INTO [e\"]] --> <b>'.\nf] FROM a")
        name = "[e\"]] --> <b>'.\nf]"
        expected = """\
flowchart LR
  n1["kontor.dbo.#91;e#34;#93;#93; #45;#45;#62; #60;b#62;#39;.#92;nf#93;"]
  n2["kontor.dbo.a"]
  n2 --> n1
"""
        self.assertEqual(self.call("lineage", name, "--mermaid")[0], expected)
        self.assertEqual(self.edges(name), [f"a>{name}"])
        self.assertEqual(self.call("lineage", name)[0].count("\n"), 2)

    def test_wrong_calls(self):
        for name in ("missing", "a.missing", "fill", "a.b.c.d.e", "'"):
            self.assertIn("There is no table, view or column", self.errors("lineage", name))
        self.errors("lineage", "a", "--depth", "0", status=2)
        self.errors("lineage", "a", "--mermaid", "--format", "csv", status=2)

    def test_a_user_learns_nothing_of_hidden_tables(self):
        self.call(
            "sql",
            "CREATE LOGIN u WITH PASSWORD = 'Lineage 1!'; CREATE USER u; GRANT SELECT ON c TO u",
        )
        self.assertEqual(self.call("lineage", "c", "--user", "u")[0], "kontor.dbo.c\n")
        self.assertIn("There is no table", self.errors("lineage", "b", "--user", "u"))

    def test_a_backup_has_it(self):
        self.call("backup", "copy")
        self.call("restore", "copy", "--warehouse", "again")
        self.assertEqual(self.edges("c", "--warehouse", "again"), ["b>c", "a>b"])
