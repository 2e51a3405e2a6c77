"""Constraints, loops, variables, events, transactions and checkpoints. Expected values are
model-labelled, from Microsoft's documentation."""

import signal
from datetime import datetime
from decimal import Decimal

from builder import (
    COMPLETION,
    FAILURE,
    after,
    chain,
    connection,
    database,
    enumerator,
    expression,
    expression_task,
    files_in,
    for_loop,
    foreach,
    guid,
    handler,
    parameter,
    sequence,
    sql_task,
    task,
    variable,
    xml,
)
from program import FOREVER, Stream
from steps import TracedTest, call, fail, note
from workbook import workbook

NO_PROPAGATION = variable("Propagate", False, Namespace="System")


class Constraints(TracedTest):
    def test_results_choose_the_path(self):
        parts = [note("ok"), note("bad"), note("any"), note("never"), fail("first")]
        parts += [
            after("first", "ok"),
            after("first", "bad", FAILURE),
            after("ok", "never", COMPLETION),
        ]
        errors = self.run_package(*parts, after("first", "any", COMPLETION), status=1)
        self.assertRegex(errors, r"error 50000.*Package\\first: first has failed")
        self.assertEqual(self.trace(), ["bad", "any"])

    def test_expressions_and_or(self):
        parts = [variable("n", 1), *map(note, ("a", "yes", "no", "either", "both", "only", "or"))]
        parts += [after("a", "yes", when="@n == 1"), after("a", "no", when="@n == 2")]
        parts += [after(each, "either", LogicalAnd=None) for each in ("a", "yes", "no")]
        parts += [after(each, "both") for each in ("yes", "no")]
        parts += [after("a", "only", FAILURE, "@n == 1", EvalOp=1)]
        parts += [after("a", "or", FAILURE, "@n == 1", EvalOp=4)]
        self.assertEqual(self.traced(*parts), ["a", "yes", "either", "only", "or"])

    def test_a_disabled_task_succeeds_and_is_not_rehearsed(self):
        odd = task("odd", "Microsoft.WmiEventWatcherTask", "", Disabled=True)
        computed = note("computed", expression("Disable", "1 == 1"))
        parts = (odd, computed, note("last"), *chain("odd", "computed", "last"))
        self.assertEqual(self.traced(*parts), ["last"])

    def test_a_circle_is_refused(self):
        errors = self.run_package(note("a"), note("b"), *chain("a", "b", "a"), status=1)
        self.assertIn("form a circle", errors)

    def test_nothing_is_written_before_a_refusal(self):
        later = {
            "WmiEventWatcherTask": task("later", "Microsoft.WmiEventWatcherTask", ""),
            "SAVE TRANSACTION": sql_task("later", "SELECT * FROM missing; SAVE TRANSACTION s"),
            "Nowhere": expression_task("later", "@Nowhere = 1"),
        }
        for feature, part in later.items():
            errors = self.run_package(note("a"), part, after("a", "later"), status=1)
            self.assertRegex(errors, rf"Package\\later: .*{feature}")
            self.assertIn(feature, self.problems(part))
        self.assertEqual(self.trace(), [])

    def test_what_is_only_missing_now_passes_the_rehearsal(self):
        table = expression("SqlStatementSource", '"SELECT * FROM " + @name')
        parts = [
            variable("name", ""),
            expression_task("a", '@name = "trace"'),
            sql_task("b", "", table),
        ]
        parts += [
            variable("end", "", computed="SUBSTRING(@name, LEN(@name), 1)"),
            note("c", value="@end"),
        ]
        self.assertEqual(self.traced(*parts, *chain("a", "b", "c")), ["e"])
        away = foreach("files", files_in("Z:\\away", "*"), [], call("child", "None.dtsx"))
        self.assertEqual(
            self.problems(database("Other", "none"), sql_task("t", "DELETE t", on="Other"), away),
            "",
        )


class Variables(TracedTest):
    def test_scopes_and_expressions(self):
        inner = sequence("s", variable("v", "inner"), note("a", value="@v + @twice"))
        parts = [variable("v", "x"), variable("twice", "", computed="@v + @v"), inner]
        parts += [expression_task("set", '@[User::v] = "y"')]
        parts += [note("b", value="@twice + @[System::TaskName] + @[System::PackageName]")]
        self.assertEqual(self.traced(*parts, *chain("s", "set", "b")), ["innerxx", "yybPackage"])

    def test_types(self):
        parts = [
            variable("d", datetime(2020, 3, 4, 17, 5)),
            variable("m", Decimal("1.25")),
            variable("b", True),
        ]
        text = '(DT_WSTR, 9)DATEPART("hh", @d) + " " + (DT_WSTR, 9)@m + (@b ? " yes" : " no")'
        self.assertEqual(self.traced(*parts, note("a", value=text)), ["17 1.25 yes"])

    def test_faults(self):
        itself = variable("v", "", computed="@v")
        self.assertIn("depends on itself", self.problems(itself, note("a", value="@v")))
        fixed = variable("v", 1, ReadOnly=True)
        self.assertIn("read-only", self.problems(fixed, expression_task("a", "@v = 2")))

    def test_a_connection_follows_its_expression(self):
        self.call("sql", "CREATE DATABASE other")
        moved = connection(
            "Moved",
            "OLEDB",
            "Data Source=.;Initial Catalog=none;Provider=SQLOLEDB",
            expressions=[expression("InitialCatalog", '"oth" + "er"')],
        )
        sql = "INSERT kontor.dbo.trace (what) SELECT DB_NAME()"
        self.assertEqual(self.traced(moved, sql_task("a", sql, on="Moved")), ["other"])


class Loops(TracedTest):
    def test_for_loop(self):
        loop = for_loop(
            "loop", "@i = 1", "@i < 4", "@i = @i + 1", note("a", value="(DT_WSTR, 4)@i")
        )
        self.assertEqual(self.traced(variable("i", 0), loop), ["1", "2", "3"])

    def files(self, *arguments, status=0, **options):
        loop = foreach("loop", files_in(*arguments, **options), ["User::f"], note("a", value="@f"))
        return self.traced(variable("f", ""), loop, status=status)

    def test_files_keep_the_packages_spelling(self):
        for name in ("In/b.CSV", "In/A.csv", "In/c.txt", "In/bare", "In/Sub/d.e.csv"):
            self.write(f"data/{name}", "")
        self.assertEqual(
            self.files("c:\\DATA\\in", "*.csv"), ["c:\\DATA\\in\\A.csv", "c:\\DATA\\in\\b.CSV"]
        )
        self.assertEqual(
            self.files("C:\\data\\in\\", "d*", recurse=1), ["C:\\data\\in\\Sub\\d.e.csv"]
        )
        self.assertEqual(
            self.files("C:\\data", "*.*", recurse=1, retrieval=2), ["A", "b", "bare", "c", "d.e"]
        )
        moved = expression("Directory", '"C:\\\\data\\\\in"')
        self.assertEqual(self.files("Z:\\", "?.txt", moved, retrieval=1), ["c.txt"])
        self.assertEqual(self.files("C:\\data\\none", "*"), [])

    def test_paths_keep_to_the_mounts_and_the_project(self):
        self.write("outside/secret.txt", "")
        self.write("project/Own/a.txt", "")
        (self.data / "link").symlink_to(self.folder / "outside")
        (self.folder / "project/link").symlink_to(self.folder / "outside")
        self.assertEqual(self.files(".\\own", "*"), [".\\own\\a.txt"])
        outside = str(self.folder / "outside")
        for folder in (
            "Z:\\in",
            "C:\\data\\..\\outside",
            "C:\\data\\link",
            "link",
            "..\\outside",
            outside,
        ):
            self.assertEqual(self.files(folder, "*", status=1), [], folder)
        self.mount = ("--mount", f"C:\\all={self.folder}")
        self.assertEqual(self.files("C:\\all\\warehouse", "*", status=1), [])

    def each(self, over, *parts, names=("User::a", "User::b"), before=None):
        loop = foreach("loop", over, names, note("n", value="@a + @b"))
        first = (before, after("query", "loop")) if before else ()
        return self.traced(variable("a", ""), variable("b", ""), loop, *parts, *first)

    def test_rows(self):
        result = xml("SQLTask:ResultBinding", ResultName=0, DtsVariableName="User::rows")
        query = sql_task(
            "query",
            "SELECT 'x', 1 UNION ALL SELECT NULL, 2 ORDER BY 2",
            bindings=[result],
            settings={"ResultType": "ResultSetType_Rowset"},
        )
        ado = enumerator(
            "ADO", xml("FEEADO", EnumType="EnumerateRowsInFirstTable", VarName="User::rows")
        )
        self.assertEqual(self.each(ado, variable("rows"), before=query), ["x1", "2"])
        listed = enumerator("FromVar", xml("FEEFVE", VariableName="User::rows"))
        self.assertEqual(
            self.each(listed, variable("rows"), before=query, names=["User::a"]), ["x", ""]
        )

    def test_items(self):
        items = (
            xml(
                "FEIEItem",
                xml("FEIEItemValue", Type=8, Value=text),
                xml("FEIEItemValue", Type=3, Value=n),
            )
            for n, text in enumerate("pq")
        )
        self.assertEqual(self.each(enumerator("Item", xml("FEIEItems", *items))), ["p0", "q1"])

    def test_the_sheets_of_a_workbook(self):
        self.write("data/a.xlsx", workbook({"Sales": [[1]], "Old sales": [[2]]}))
        string = "Provider=Microsoft.ACE.OLEDB.12.0;Data Source=C:\\data\\a.xlsx;"
        book = connection(
            "Book",
            "ADO.NET:System.Data.OleDb.OleDbConnection",
            string + 'Extended Properties="Excel 12.0"',
        )
        tables = xml(
            "FEESchemaRowset", Connection="Book", Schema="c8b52229-5cf3-11ce-ade5-00aa0044773d"
        )
        got = self.each(
            enumerator("SchemaRowset", tables), book, names=["User::a", "User::a", "User::b"]
        )
        self.assertEqual(got, ["'Old sales$'", "Sales$"])

    def test_what_a_database_has(self):
        self.call("sql", "CREATE TABLE a (n int)\nGO\nCREATE VIEW v AS SELECT 1 AS n")
        limits = (xml("Restriction", Value=each) for each in ("", "", "", "TABLE"))
        tables = xml(
            "FEESchemaRowset",
            *limits,
            Connection="Warehouse",
            Schema="c8b52229-5cf3-11ce-ade5-00aa0044773d",
        )
        names = ["User::a", "User::b", "User::a"]
        self.assertEqual(
            self.each(enumerator("SchemaRowset", tables), names=names), ["adbo", "tracedbo"]
        )
        server = f"RuntimeServer[@Connection='{guid('Warehouse')}']/Server[@Name='.']"
        for level, kind, wanted in (
            ("/Database[@Name='kontor']", "Tables", ["a", "trace"]),
            ("", "Databases", ["kontor", "master", "msdb", "tempdb"]),
        ):
            urn = f"{server}{level}/SMOEnumObj[@Name='{kind}']/SMOEnumType[@Name='Names']"
            self.assertEqual(
                self.each(enumerator("SMO", xml("FEESMO", EnumURN=urn)), names=["User::a"]), wanted
            )


class Failures(TracedTest):
    def loop(self, *inside, **attributes):
        body = (note("turn"), fail("bad", *inside), after("turn", "bad"))
        return variable("i", 0), for_loop("loop", "", "@i < 3", "@i = @i + 1", *body, **attributes)

    def test_error_counts(self):
        self.assertEqual(self.traced(*self.loop(), status=1), ["turn"])
        self.assertEqual(self.traced(*self.loop(MaxErrorCount=2), status=1), ["turn"] * 2)
        self.assertEqual(self.traced(*self.loop(MaxErrorCount=0), status=1), ["turn"] * 3)
        self.assertEqual(self.traced(*self.loop(MaxErrorCount=4), MaxErrorCount=4), ["turn"] * 3)

    def test_errors_rise_through_handlers_unless_told_not_to(self):
        outer = handler(
            "OnError",
            note("outer", value='@[System::SourceName] + ": " + @[System::ErrorDescription]'),
        )
        got = self.traced(outer, *self.loop(handler("OnError", note("inner"))), status=1)
        self.assertEqual(got, ["turn", "inner", "bad: bad has failed"])
        self.assertEqual(
            self.traced(outer, *self.loop(handler("OnError", NO_PROPAGATION))), ["turn"] * 3
        )
        self.assertEqual(self.traced(outer, fail("bad"), DisableEventHandlers=True, status=1), [])

    def test_a_failing_handler_does_not_start_itself(self):
        self.assertEqual(
            self.traced(fail("a"), handler("OnError", note("once"), fail("b")), status=1), ["once"]
        )

    def test_other_events(self):
        events = ("OnPreExecute", "OnTaskFailed", "OnPostExecute", "OnVariableValueChanged")
        handlers = [
            handler(each, note(each, value=f'"{each[2:5]} " + @[System::SourceName]'))
            for each in events
        ]
        parts = (
            variable("v", 1, RaiseChangedEvent=True),
            expression_task("a", "@v = 2"),
            fail("b"),
        )
        wanted = [
            "Pre Package",
            "Pre a",
            "Var Package",
            "Pos a",
            "Pre b",
            "Tas b",
            "Pos b",
            "Pos Package",
        ]
        self.assertEqual(self.traced(*parts, *handlers, status=1), wanted)
        self.assertIn("OnProgress", self.problems(handler("OnProgress", note("n"))))

    def test_forced_results_and_failing_what_is_around(self):
        ways = (note("ok"), note("bad"), after("s", "ok"), after("s", "bad", FAILURE))
        forced = sequence("s", fail("a"), ForceExecutionResult=0)
        self.assertEqual(self.traced(forced, *ways, status=1), ["ok"])
        self.assertEqual(
            self.traced(sequence("s", note("a", ForceExecutionResult=1)), *ways), ["a", "ok"]
        )
        inner = note("a", ForceExecutionResult=1, FailParentOnFailure=True)
        self.assertEqual(self.traced(sequence("s", inner), *ways), ["a", "bad"])
        inner = note("a", ForceExecutionResult=1, FailPackageOnFailure=True)
        self.assertEqual(self.traced(sequence("s", inner), *ways, status=1), ["a"])

    def test_transactions(self):
        good = sequence("good", note("a"), note("b", TransactionOption=2), TransactionOption=2)
        bad = sequence("bad", note("c"), fail("d"), after("c", "d"), TransactionOption=2)
        got = self.traced(
            good, bad, note("e"), after("good", "bad"), after("bad", "e", FAILURE), status=1
        )
        self.assertEqual(got, ["a", "b", "e"])
        self.assertIn(
            "NotSupported", self.problems(note("a", TransactionOption=0), TransactionOption=2)
        )

    def test_a_checkpoint_skips_what_has_succeeded(self):
        parts = [
            variable("v", "old"),
            note("a"),
            expression_task("b", '@v = "<new>\\n"'),
            note("d", value="@v"),
        ]
        parts += [
            sql_task("c", "DELETE later", FailPackageOnFailure=True),
            *chain("a", "b", "c", "d"),
        ]
        options = {
            "SaveCheckpoints": True,
            "CheckpointUsage": 1,
            "CheckpointFileName": "C:\\data\\point",
        }
        self.assertEqual(self.traced(*parts, status=1, **options), ["a"])
        self.assertIn(
            "for this package", self.run_package(*parts, status=1, name="Other", **options)
        )
        self.call("sql", "CREATE TABLE later (n int)")
        self.assertEqual(self.traced(*parts, **options), ["<new>\n"])
        self.assertEqual(list(self.data.iterdir()), [])
        self.assertEqual(self.traced(*parts, status=1, **options | {"CheckpointUsage": 2}), [])

    def test_ctrl_c_rolls_back(self):
        file = self.save(
            note("a"), sql_task("wait", FOREVER), after("a", "wait"), TransactionOption=2
        )
        process = self.start("run", file)
        Stream(process.stderr.fileno()).until("wait: started")
        process.send_signal(signal.SIGINT)
        self.assertIn("Cancelled", self.finish(process, 1)[1])
        self.assertEqual(self.trace(), [])
        self.assertEqual(self.rows("SELECT status FROM sys.package_runs"), [("cancelled",)])


class Children(TracedTest):
    def test_parameters_and_errors(self):
        self.save(
            parameter("p", 0),
            note("a", value="(DT_WSTR, 4)@[$Package::p]"),
            fail("b"),
            name="Child",
        )
        parts = (
            variable("v", 7),
            call("c", "child.dtsx", p="User::v"),
            handler("OnError", note("seen")),
        )
        self.assertIn("Package\\c\\Child\\b: b has failed", self.run_package(*parts, status=1))
        self.assertEqual(self.trace(), ["7", "seen"])

    def test_by_a_file(self):
        self.save(note("a"), name="Child").rename(self.data / "Child.dtsx")
        data = xml("ExecutePackageTask", xml("Connection", guid("File")))
        file = connection("File", "FILE", "C:\\data\\child.dtsx")
        self.assertEqual(self.traced(file, task("c", "SSIS.ExecutePackageTask.3", data)), ["a"])

    def test_a_child_is_rehearsed_with_its_caller(self):
        self.save(task("odd", "Microsoft.XMLTask", ""), name="Child")
        errors = self.run_package(note("a"), call("c", "Child.dtsx"), after("a", "c"), status=1)
        self.assertRegex(errors, r"Child\\odd: .*XMLTask")
        self.assertEqual(self.trace(), [])

    def test_the_depth_is_limited(self):
        self.assertIn("more than 32 deep", self.run_package(call("c", "Package.dtsx"), status=1))
