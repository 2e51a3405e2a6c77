"""The data map, forms, lineage and imports."""

from console import ConsoleTest, address
from serving import eventually

SHOP = """
CREATE SCHEMA ods; CREATE SCHEMA dwd;
CREATE TABLE ods.orders (id int, amount numeric(9,2), buyer text);
COMMENT ON TABLE ods.orders IS '订单明细表';
COMMENT ON COLUMN ods.orders.buyer IS '买家 Größe';
INSERT INTO ods.orders VALUES (1, 2.5, 'ann');
CREATE TABLE dwd.totals AS SELECT buyer, sum(amount) AS total FROM ods.orders GROUP BY buyer;
CREATE VIEW best_orders AS SELECT total FROM dwd.totals;
"""


class DataMap(ConsoleTest):
    def found(self, visitor=None, **parameters):
        return [t["name"] for t in (visitor or self.admin).get("tables", **parameters)["tables"]]

    def test_search(self):
        self.admin.rows(SHOP, dialect="postgres")
        self.assertEqual(self.found(q="ORDERS"), ["orders", "best_orders"])
        for words in ("明细", "订单\u3000买家", "GRÖSSE", "ods amount"):
            self.assertEqual(self.found(q=words), ["orders"])
        self.assertEqual(self.found(q="%"), [])
        self.assertEqual(self.found(kind="view"), ["best_orders"])
        self.assertEqual(self.found(offset=1, limit=1), ["totals"])
        answer = self.admin.get("tables", q="buyer", layer="DWD")
        self.assertEqual((answer["total"], answer["tables"][0]["matchedColumns"]), (1, ["buyer"]))
        counts = [{"name": "DWD", "count": 1}, {"name": "ODS", "count": 1}]
        self.assertEqual(answer["facets"]["layers"], counts)

    def test_a_login_sees_only_what_it_has_a_right_to(self):
        self.admin.rows(SHOP, dialect="postgres")
        self.admin.rows("CREATE DATABASE other; CREATE STATISTICS s ON ods.orders (buyer)")
        orders = self.admin.table("orders")
        clerk = self.user("clerk")
        empty = {"databases": [], "layers": [], "kinds": []}
        self.assertEqual(clerk.get("tables"), {"total": 0, "tables": [], "facets": empty})
        self.assertNotIn("other", [each["name"] for each in clerk.get("databases")["databases"]])
        self.assertEqual(clerk.get("lineage")["tables"], [])
        for part in ((), ("preview",), ("storage",)):
            self.refused(404, "no such table", clerk.get, "tables", orders, *part)
        self.refused(404, "no such table", clerk.get, "lineage", table=orders)
        self.admin.rows("GRANT SELECT ON ods.orders (id) TO clerk")
        self.assertEqual(self.found(clerk), ["orders"])
        self.assertEqual(clerk.get("tables", orders, "preview")["rows"], [["1"]])
        page = clerk.get("tables", orders)
        self.assertEqual((page["ddl"], page["statistics"]), (None, []))
        self.assertEqual(clerk.get("lineage", table=orders)["edges"], [])
        [statistics] = self.admin.get("tables", orders)["statistics"]
        self.assertEqual(statistics["histogram"], [{"key": "ann", "rows": 1}])

    def test_sizes_partitions_and_previews(self):
        self.admin.rows(
            "CREATE TABLE sale (n int) WITH (DISTRIBUTION = HASH(n), PARTITION (n RANGE RIGHT FOR "
            "VALUES (11))); INSERT sale SELECT value FROM GENERATE_SERIES(1, 150)"
        )
        sale = self.admin.table("sale")
        page = self.admin.get("tables", sale)
        self.assertEqual((page["distribution"], page["partitionedBy"]), ("HASH (n)", ["n"]))
        storage = self.admin.get("tables", sale, "storage")
        self.assertEqual(
            [(p["name"], p["rows"]) for p in storage["partitions"]], [("< 11", 10), ("≥ 11", 140)]
        )
        preview = self.admin.get("tables", sale, "preview")
        self.assertEqual((len(preview["rows"]), preview["truncated"]), (100, True))
        self.admin.rows(
            "CREATE TABLE log (a array<int>) USING parquet PARTITIONED BY (ds string);"
            "INSERT INTO log VALUES (array(1), 'a'), (array(2), 'b'), (array(3), 'b')",
            dialect="spark",
        )
        storage = self.admin.get("tables", self.admin.table("log"), "storage")
        self.assertEqual([each["name"] for each in storage["partitions"]], ["ds=b", "ds=a"])
        self.assertEqual(storage["rows"], 3)
        self.assertEqual(
            storage["bytes"], sum(f.stat().st_size for f in self.warehouse.rglob("*.parquet"))
        )
        self.assertIn(
            ["[1]", "a"], self.admin.get("tables", self.admin.table("log"), "preview")["rows"]
        )

    def test_the_ddl_makes_the_same_table_again(self):
        self.admin.rows(
            "CREATE TABLE parent (k int PRIMARY KEY);"
            "CREATE EXTERNAL DATA SOURCE files WITH (LOCATION = 'C:\\data');"
            "CREATE EXTERNAL FILE FORMAT plain WITH (FORMAT_TYPE = DELIMITEDTEXT)"
        )
        for dialect, kind, rest, parts in (
            (
                "tsql",
                "TABLE",
                "(id bigint IDENTITY(5, 2) CONSTRAINT pk PRIMARY KEY NONCLUSTERED, "
                "[a]]b] varchar(9) COLLATE Latin1_General_BIN2 DEFAULT 'x' CHECK ([a]]b] <> ''), "
                "k int REFERENCES parent "
                "ON DELETE CASCADE, twice AS k * 2, day date) WITH (DISTRIBUTION = HASH(k), "
                "PARTITION (day RANGE LEFT FOR VALUES ('2024-01-01')));"
                "CREATE UNIQUE INDEX i ON t (k DESC) INCLUDE (day) WHERE k > 0",
                (
                    "IDENTITY(5, 2)",
                    "BIN2",
                    "CASCADE",
                    "'2024-01-01'",
                    "COLUMNSTORE",
                    "k > 0",
                    "'x'",
                ),
            ),
            (
                "tsql",
                "EXTERNAL TABLE",
                "(n int) WITH (LOCATION = '/a', DATA_SOURCE = files, FILE_FORMAT = plain, "
                "REJECT_VALUE = 3)",
                ("[files]", "REJECT_VALUE = 3"),
            ),
            (
                "postgres",
                "TABLE",
                "(id int PRIMARY KEY, tags text[], n int DEFAULT 1 CHECK (n > 0))",
                ("text[]", "n > 0"),
            ),
            (
                "postgres",
                "FOREIGN TABLE",
                "(k int) SERVER odps_server OPTIONS (project_name 'kontor', table_name 'parent')",
                ("'parent'",),
            ),
            (
                "spark",
                "TABLE",
                "(n int COMMENT 'c') USING orc PARTITIONED BY (ds string)",
                ("orc", "`ds`"),
            ),
        ):
            self.admin.rows(f"CREATE {kind} t {rest}", dialect=dialect)
            page = self.admin.get("tables", self.admin.table("t"))
            self.assertEqual(page["ddlDialect"], dialect)
            for part in parts:
                self.assertIn(part, page["ddl"])
            self.admin.rows(f"DROP {kind} t; {page['ddl']}", dialect=dialect)
            self.assertEqual(self.admin.get("tables", self.admin.table("t"))["ddl"], page["ddl"])
            self.admin.rows(f"DROP {kind} t", dialect=dialect)

    def test_lineage_by_table_and_by_column(self):
        self.admin.rows(SHOP, dialect="postgres")
        orders, totals, best = map(self.admin.table, ("orders", "totals", "best_orders"))

        def edges(**parameters):
            return [
                tuple(edge.values()) for edge in self.admin.get("lineage", **parameters)["edges"]
            ]

        self.assertEqual(edges(), [(orders, totals), (totals, best)])
        self.assertEqual(edges(table=totals, direction="upstream"), [(orders, totals)])
        self.assertEqual(edges(table=best, depth=1), [(totals, best)])
        self.assertEqual(edges(table=orders, column="BUYER"), [(orders, totals)])
        graph = self.admin.get("lineage", table=best, column="total")
        self.assertEqual(
            [tuple(edge.values()) for edge in graph["columnEdges"]],
            [(orders, "amount", totals, "total"), (totals, "total", best, "total")],
        )
        self.assertEqual([table["layer"] for table in graph["tables"]], ["ODS", "DWD", ""])
        self.assertEqual(len(self.admin.get("lineage", columns="true")["columnEdges"]), 3)


class Forms(ConsoleTest):
    ODD = "a]\"'; -- \\ 表"

    def form(self, **more):
        columns = [{"name": self.ODD, "type": "decimal(9, 2)", "comment": self.ODD}]
        return {
            "database": "kontor",
            "name": self.ODD,
            "comment": self.ODD,
            "columns": columns,
        } | more

    def test_names_and_comments_stay_text(self):
        form = self.form(primaryKey=[self.ODD], distribution="hash", distributionColumns=[self.ODD])
        self.assertIsNone(self.admin.post("tables", **form, dryRun=True)["id"])
        table = self.admin.post("tables", **form)["id"]
        foreign = self.admin.post(
            "foreign-tables",
            database="kontor",
            name=f"{self.ODD}2",
            comment=self.ODD,
            sourceTable=self.ODD,
        )["id"]
        for made, kind in ((table, "table"), (foreign, "foreign")):
            page = self.admin.get("tables", made)
            [column] = page["columns"]
            self.assertEqual((page["kind"], page["comment"]), (kind, self.ODD))
            self.assertEqual((column["name"], column["comment"]), (self.ODD, self.ODD))
            self.assertEqual(self.admin.get("tables", made, "preview")["rows"], [])

    def test_a_form_that_fails_makes_nothing(self):
        for kind in ("int) DROP TABLE x --", "int, b int", "int(", "nothing"):
            columns = [{"name": "a", "type": kind}]
            self.refused(400, "type", self.admin.post, "tables", **self.form(columns=columns))
        self.refused(400, "", self.admin.post, "tables", **self.form(distribution="hash"))
        clerk = self.user("clerk")
        self.refused(403, "CREATE TABLE", clerk.post, "tables", **self.form())
        self.assertEqual(self.admin.get("tables")["total"], 0)
        self.admin.rows("CREATE TABLE hidden (secret int)")
        form = {"database": "kontor", "name": "f", "sourceTable": "hidden", "dryRun": True}
        with self.assertRaises(Exception) as caught:
            clerk.post("foreign-tables", **form)
        self.assertNotIn("secret", str(caught.exception))


class Imports(ConsoleTest):
    PRICES = "sku;day;price\n007;31.01.2024;1,5\n008;01.02.2024;2,25\nx;02.02.2024;3\n"

    def setUp(self):
        super().setUp()
        self.stop()
        self.environment["TMPDIR"] = str(self.folder / "data")
        self.serve()

    def upload(self, name, content, visitor=None):
        content = content.encode() if isinstance(content, str) else content
        return (visitor or self.admin).call("POST", address("uploads", name=name), content)["id"]

    def load(self, upload, columns, visitor=None, table="t", **more):
        visitor = visitor or self.admin
        tab = visitor.post(
            "uploads", upload, "load", database="kontor", table=table, columns=columns, **more
        )
        return visitor.finish(tab["id"])

    def test_changed_columns_load_with_their_rejects(self):
        upload = self.upload("../my *prices.csv", self.PRICES)
        suggestion = self.admin.post("uploads", upload, "suggestion")
        columns = suggestion["columns"]
        self.assertEqual([c["type"] for c in columns], ["nvarchar(50)", "date", "decimal(18,2)"])
        self.assertEqual(suggestion["sample"][0], ["007", "2024-01-31", "1.50"])
        columns[0] = {"name": "number]", "type": "int"}
        columns[2]["skip"] = True
        for allowed, status in ((0, "failed"), (1, "succeeded")):
            state = self.load(upload, columns, maxRejects=allowed)
            self.assertEqual((state["status"], state["load"]["rowsRejected"]), (status, 1))
            self.assertEqual(self.admin.get("tables")["total"], allowed)
            [reject] = self.admin.get("requests", state["load"]["request"], "rejects")["rejects"]
            self.assertEqual(
                (reject["line"], reject["column"], reject["value"]), (4, "number]", "x")
            )
            self.admin.delete("tabs", state["id"])
        self.assertEqual(
            self.admin.rows("SELECT * FROM t"), [["7", "2024-01-31"], ["8", "2024-02-01"]]
        )
        self.admin.delete("uploads", upload)
        eventually(lambda: not list((self.folder / "data").iterdir()))

    def test_files_that_name_their_fields(self):
        self.call("sql", "SELECT 1 AS a, 'x' AS b, 2 AS c", "--output", "a.parquet")
        files = {
            "a.parquet": (self.folder / "a.parquet").read_bytes(),
            "a.jsonl": '{"a": 1, "b": "x", "c": 2}',
        }
        for name, content in files.items():
            upload = self.upload(name, content)
            suggestion = self.admin.post("uploads", upload, "suggestion")
            self.assertEqual((suggestion["table"], suggestion["sample"]), ("a", [["1", "x", "2"]]))
            first, second, third = suggestion["columns"]
            columns = [first | {"skip": True}, second | {"name": "c"}, third | {"name": "b"}]
            state = self.load(upload, columns)
            self.assertEqual(state["status"], "succeeded", state["events"])
            self.assertEqual(self.admin.rows("SELECT b, c FROM t; DROP TABLE t"), [["2", "x"]])

    def test_an_open_question_names_its_hint(self):
        upload = self.upload("a.csv", "day\n01/02/2024\n")
        self.refused(400, "date-order", self.admin.post, "uploads", upload, "suggestion")
        hints = {"dateOrder": "dmy"}
        self.assertEqual(
            self.admin.post("uploads", upload, "suggestion", hints=hints)["sample"],
            [["2024-02-01"]],
        )
        self.refused(400, "one for each", self.load, upload, [], hints=hints)
        wrong = [{"name": "day", "type": "int); DROP TABLE x --"}]
        self.refused(400, "The type of 'day'", self.load, upload, wrong, hints=hints)
        self.refused(
            400, "", self.admin.post, "uploads", self.upload("a.xlsx", "no zip"), "suggestion"
        )

    def test_it_takes_the_rights_of_a_load(self):
        clerk = self.user("clerk")
        self.refused(403, "BULK", self.upload, "a.csv", self.PRICES, clerk)
        self.refused(
            404, "", clerk.post, "uploads", self.upload("a.csv", self.PRICES), "suggestion"
        )
        self.admin.rows("GRANT ADMINISTER DATABASE BULK OPERATIONS TO clerk")
        upload = self.upload("a.csv", self.PRICES, clerk)
        columns = clerk.post("uploads", upload, "suggestion")["columns"]
        self.assertIn("CREATE TABLE", self.load(upload, columns, clerk)["events"][0]["message"])
        self.admin.rows("GRANT CREATE TABLE TO clerk; GRANT CONTROL ON SCHEMA::dbo TO clerk")
        self.assertEqual(self.load(upload, columns, clerk)["load"]["rowsLoaded"], 3)
