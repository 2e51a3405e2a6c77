"""Packages as the console draws them."""

import re
import sys
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

from console import ConsoleTest

sys.path.append(str(Path(__file__).parent.parent / "packages"))
from builder import (  # noqa: E402
    FAILURE,
    after,
    database,
    for_loop,
    guid,
    handler,
    package,
    sequence,
    sql_task,
    variable,
    xml,
)
from flows import Flow  # noqa: E402


def copying(divisor):
    flow = Flow()
    rows = flow.query("SELECT value AS n FROM GENERATE_SERIES(1, 10)", n="i4")
    kept, _ = flow.split(flow.derive(rows, q=("i4", f"10 / (#n - {divisor})")), "#n > 3")
    flow.table(kept, "t", "n")
    return flow.task()


class Packages(ConsoleTest):
    def setUp(self):
        super().setUp()
        self.admin.rows("CREATE TABLE t (n int)")

    def run_package(self, *parts, status=0):
        self.write("Load.dtsx", package(database(), *parts))
        self.call("run", "Load.dtsx", status=status)
        return self.last_run()

    def last_run(self):
        return self.admin.get("package-runs", self.admin.get("package-runs")["runs"][0]["id"])

    def test_the_failing_component_is_marked(self):
        run = self.run_package(
            copying(5),
            sql_task("Next", "SELECT 1"),
            sql_task("Mend", "SELECT 1"),
            after("Flow", "Next", when="1 == 1"),
            after("Flow", "Mend", FAILURE),
            handler("OnError", sql_task("Note", "SELECT 1")),
            status=1,
        )
        root = run["root"]
        self.assertEqual((run["status"], run["note"]), ("failed", ""))
        self.assertEqual(
            [task["status"] for task in root["children"]], ["failed", None, "succeeded"]
        )
        self.assertEqual(root["handlers"][0]["children"][0]["status"], "succeeded")
        self.assertEqual(
            [(each["to"], each["on"], each["expression"]) for each in root["constraints"]],
            [("Package\\Next", "success", "1 == 1"), ("Package\\Mend", "failure", "")],
        )
        [failed] = (each for each in root["children"][0]["flow"]["components"] if each["failed"])
        self.assertEqual(failed["kind"], "derivedcolumn")
        self.assertIn("zero", failed["error"])
        paths = root["children"][0]["flow"]["paths"]
        self.assertEqual([path["rows"] for path in paths], [10, None, None])
        clerk = self.user("clerk")
        self.assertEqual(clerk.get("package-runs"), {"runs": []})
        self.refused(404, "no such run", clerk.get, "package-runs", run["id"])

    def test_rows_are_summed_over_a_loop_and_outlast_the_file(self):
        loop = for_loop("Twice", "@i = 0", "@i < 2", "@i = @i + 1", copying(0))
        [task] = self.run_package(variable("i", 0), loop)["root"]["children"][0]["children"]
        self.assertEqual(task["runs"], 2)
        self.assertEqual([path["rows"] for path in task["flow"]["paths"]], [20, 20, 14])
        (self.folder / "Load.dtsx").unlink()
        run = self.last_run()
        self.assertIn("no file", run["note"])
        [task] = run["root"]["children"][0]["children"]
        self.assertEqual((task["name"], task["runs"], task["flow"]), ("Flow", 2, None))

    def test_the_designers_layout_in_both_forms(self):
        flow = copying(0).replace("<component ", '<component refId="Package\\Flow\\Source" ', 1)
        nodes = (
            xml("NodeLayout", Id="Package\\Flow", TopLeft="10.5,20", Size="150,42"),
            xml("NodeLayout", Id="Package\\Flow\\Source", TopLeft="1,2", Size="3,4"),
            xml("NodeLayout", Id="Package\\Odd", TopLeft="NaN,2", Size="3,4"),
        )
        layout = xml("DTS:DesignTimeProperties", escape(xml("Objects", xml("GraphLayout", *nodes))))
        task, odd = self.run_package(flow, sql_task("Odd", "SELECT 1"), layout)["root"]["children"]
        self.assertEqual(task["box"], {"x": 10.5, "y": 20, "width": 150, "height": 42})
        self.assertEqual(
            [each["box"] and each["box"]["y"] for each in task["flow"]["components"]],
            [2, None, None, None],
        )
        self.assertIsNone(odd["box"])

        def control(name, left, top):
            named = xml("ddsxmlobj", xml("property", name="LogicalObject", value=guid(name)))
            place = {"left": left, "top": top, "width": 5080, "height": 1270}
            return xml("ddscontrol", xml("layoutobject", named), **place)

        diagram = xml("Package", control("Outer", 2540, 0), control("Old", 5080, 2540))
        value = xml("DTS:Property", escape(diagram), Name="PackageVariableValue")
        tasks = re.sub('DTS:refId=".*?"', "", sequence("Outer", sql_task("Old", "SELECT 1")))
        [outer] = self.run_package(tasks, xml("DTS:PackageVariable", value))["root"]["children"]
        boxes = [[round(n) for n in each["box"].values()] for each in (outer, *outer["children"])]
        self.assertEqual(boxes, [[96, 0, 192, 48], [96, 53, 192, 48]])

    def test_a_package_in_an_archive(self):
        with zipfile.ZipFile(self.folder / "all.ispac", "w") as archive:
            listed = (xml("Package", Name=name) for name in ("A.dtsx", "B.dtsx"))
            archive.writestr("@Project.manifest", xml("Project", xml("Packages", *listed)))
            archive.writestr("A.dtsx", package(name="A"))
            archive.writestr("B.dtsx", package(database(), copying(0), name="B"))
        self.call("run", "all.ispac", "--package", "B")
        run = self.last_run()
        self.assertEqual(
            (run["note"], run["root"]["children"][0]["flow"]["paths"][2]["rows"]), ("", 7)
        )
