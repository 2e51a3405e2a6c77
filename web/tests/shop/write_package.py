"""Writes a package whose data flow fails for a return with a quantity of 0."""

import sys
from pathlib import Path
from xml.sax.saxutils import escape

from builder import FAILURE, after, database, handler, package, sequence, sql_task, xml
from flows import Flow

flow = Flow()
rows = flow.query(
    "SELECT id, product, quantity, refund FROM ods.returns",
    id="i4",
    product="i4",
    quantity="i4",
    refund="i4",
)
known, unknown = flow.lookup(
    rows,
    "SELECT id AS product_id, name FROM ods.products",
    {"product": "product_id"},
    settings={"NoMatchBehavior": 1},
    name="wstr 40",
)
priced = flow.derive(known, unit_refund=("i4", "#refund / #quantity"))
flow.table(priced, "dwd.returns", "id", "name", "unit_refund")
flow.table(unknown, "dwd.unknown_returns", "id", "product")

# The designer's places for the control flow. The data flow has none.
places = {
    "Prepare": ("5.5,5.5", "420,130"),
    "Empty returns": ("5.5,5.5", "150,42"),
    "Empty unknown returns": ("195.5,5.5", "200,42"),
    "Load returns": ("143,190", "145,42"),
    "Note the success": ("133,295", "165,42"),
    "Note the failure": ("410,190", "160,42"),
}
nodes = (
    xml("NodeLayout", Id=f"Package\\{name}", TopLeft=corner, Size=size)
    for name, (corner, size) in places.items()
)

text = package(
    xml("DTS:DesignTimeProperties", escape(xml("Objects", xml("GraphLayout", *nodes)))),
    database(),
    sequence(
        "Prepare",
        sql_task("Empty returns", "DELETE dwd.returns"),
        sql_task("Empty unknown returns", "DELETE dwd.unknown_returns"),
    ),
    flow.task(name="Load returns"),
    sql_task("Note the success", "INSERT package_log VALUES ('loaded')"),
    sql_task("Note the failure", "INSERT package_log VALUES ('failed')"),
    after("Prepare", "Load returns"),
    after("Load returns", "Note the success"),
    after("Load returns", "Note the failure", FAILURE),
    handler("OnError", sql_task("Note the error", "INSERT package_log VALUES ('error')")),
    name="Returns",
)

names = {
    "OLEDBSource 1": "Read returns",
    "Lookup 2": "Find the product",
    "Lookup 2 out 0": "Match",
    "Lookup 2 out 1": "No match",
    "DerivedColumn 3": "Refund per unit",
    "OLEDBDestination 4": "Write returns",
    "OLEDBDestination 5": "Set aside",
}
for given, name in names.items():
    text = text.replace(f' name="{given}"', f' name="{name}"')
Path(sys.argv[1]).write_text(text)
