"""The console's API with many tables and a large result. It has no peer."""

import http.client
import json
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

import serving
from contest import measure


class Client:
    def __init__(self, port: str, login: str) -> None:
        self.link = http.client.HTTPConnection("127.0.0.1", int(port))
        self.headers = {"Content-Type": "application/json"}
        me = self.call("session", login=login, password=serving.PASSWORD)
        self.headers["X-Kontor-Token"] = me["token"]

    def fetch(self, path: str, **body: str) -> bytes:
        text = json.dumps(body) if body else None
        self.link.request("POST" if body else "GET", f"/api/{path}", text, self.headers)
        response = self.link.getresponse()
        data = response.read()
        if response.status != 200:
            raise SystemExit(f"{path}: {data!r}")
        if cookie := response.getheader("Set-Cookie"):
            self.headers["Cookie"] = cookie.split(";")[0]
        return data

    def call(self, path: str, **body: str) -> Any:
        return json.loads(self.fetch(path, **body))

    def run(self, tab: str, sql: str) -> None:
        state = self.call(f"{tab}/run", sql=sql)
        while state["status"] == "running":
            state = self.call(f"{tab}?after={state['next']}")
        if state["status"] != "succeeded":
            raise SystemExit(f"{sql}: {state['events']}")


def definitions(tables: int) -> str:
    columns = ", ".join(f"c{i} int" for i in range(20))
    made = (
        f"CREATE TABLE {('ods', 'dwd', 'misc')[i % 3]}_t{i} ({columns});"
        f"EXEC sp_addextendedproperty 'MS_Description', N'订单明细 {i}', 'SCHEMA', 'dbo', 'TABLE',"
        f" '{('ods', 'dwd', 'misc')[i % 3]}_t{i}';"
        for i in range(tables)
    )
    reader = (
        f"CREATE LOGIN reader WITH PASSWORD = '{serving.PASSWORD}'; CREATE USER reader;"
        "ALTER ROLE db_datareader ADD MEMBER reader;"
    )
    return "\n".join([reader, "BEGIN TRANSACTION;", *made, "COMMIT;"])


def report(
    program: Path, scratch: Path, tables: int, rows: int, runs: int, print_row: Callable[..., None]
) -> None:
    def show(title: str, work: Callable[..., object], *arguments: str) -> None:
        times = []
        for _ in range(runs):
            start = time.perf_counter()
            work(*arguments)
            times.append(time.perf_counter() - start)
        print_row(title, f"{statistics.median(times):.3f} s", "", "", "")

    script = scratch / "tables.sql"
    script.write_text(definitions(tables))
    warehouse = scratch / "console"
    measure([program, "run", script, "--warehouse", warehouse])
    with serving.kontor(program, warehouse) as served:
        for login in ("sa", "reader"):
            client = Client(served.http_port, login)
            show(f"List {tables:,} tables, as `{login}`", client.fetch, "tables")
            show(
                f"Search them for `明细 77`, as `{login}`",
                client.fetch,
                f"tables?q={quote('明细 77')}",
            )
        table = client.call("tables")["tables"][0]["id"]
        show("A table's page", client.fetch, f"tables/{table}")
        show("Its preview", client.fetch, f"tables/{table}/preview")
        show("The names for completion", client.fetch, "completion?database=kontor")

        # This starts the peak afresh.
        Path(f"/proc/{served.process.pid}/clear_refs").write_text("5")
        before = served.peak_megabytes()
        tab = f"tabs/{client.call('tabs', dialect='tsql')['id']}"
        query = (
            "SELECT value, value / 7.0, CONCAT('row ', value), DATEADD(second, value, '2024-01-01')"
            f" FROM GENERATE_SERIES(1, {rows})"
        )
        show(f"Run a query of {rows:,} rows", client.run, tab, query)
        show("A page of 200 of them", client.fetch, f"{tab}/results/0?offset={rows // 2}")
        for kind in ("csv", "xlsx"):
            show(f"Export them as {kind}", client.fetch, f"{tab}/results/0/export?format={kind}")
        print_row(
            "Growth of the peak RSS for those", f"{served.peak_megabytes() - before} MB", "", "", ""
        )
