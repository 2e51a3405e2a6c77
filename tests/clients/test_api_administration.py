"""Activity, principals, the firewall and pausing."""

from console import ConsoleTest
from serving import PASSWORD, eventually

MILLION = "GENERATE_SERIES(1, 1000000)"
LONG = f"SELECT SUM(CHECKSUM(a.value, b.value) % 2) FROM {MILLION} a, {MILLION} b"


class Activity(ConsoleTest):
    def test_a_login_sees_only_its_own_requests_and_rejects(self):
        self.write("data/a.csv", "1\nsecret\n3\n")
        self.admin.rows(
            "CREATE TABLE t (n int); COPY INTO t FROM 'C:\\data\\a.csv' WITH (MAXERRORS = 1)"
        )
        [load] = self.admin.get("requests", loads="true")["requests"]
        self.assertEqual(
            load["load"], {"files": 1, "bytes": 11, "bytesRead": 11, "rowsRejected": 1}
        )
        self.assertEqual(self.admin.get("requests", load["id"])["files"][0]["status"], "done")
        self.assertEqual(
            self.admin.get("requests", load["id"], "rejects")["rejects"][0]["value"], "secret"
        )
        clerk = self.user("clerk")
        clerk.run("SELECT 1 / 0 OPTION (LABEL = 'mine')")
        [own] = clerk.get("requests")["requests"]
        self.assertEqual(
            (own["status"], own["label"], own["error"]["number"]), ("failed", "mine", 8134)
        )
        self.assertEqual(self.admin.get("requests", q="MINE", status="failed")["total"], 1)
        for part in ((), ("rejects",)):
            self.refused(404, "no such request", clerk.get, "requests", load["id"], *part)
        self.admin.rows("GRANT VIEW DATABASE STATE TO clerk")
        self.assertEqual(clerk.get("requests", load["id"])["login"], "sa")
        self.refused(403, "are data", clerk.get, "requests", load["id"], "rejects")

    def test_a_running_request_shows_what_it_has_read_and_rejected(self):
        self.write("data/a.csv", "1\nx\n3\n")
        self.admin.rows(
            "CREATE EXTERNAL DATA SOURCE files WITH (LOCATION = 'C:\\data');"
            "CREATE EXTERNAL FILE FORMAT plain WITH (FORMAT_TYPE = DELIMITEDTEXT);"
            "CREATE EXTERNAL TABLE e (n int) WITH (LOCATION = '/a.csv', DATA_SOURCE = files,"
            " FILE_FORMAT = plain, REJECT_VALUE = 1)"
        )
        tab = self.admin.tab()
        self.admin.post("tabs", tab, "run", sql=f"{LONG} WHERE a.value > (SELECT SUM(n) FROM e)")
        read = {"files": 1, "bytes": 6, "bytesRead": 6, "rowsRejected": 1}

        def running():
            return [
                r
                for r in self.admin.get("requests", status="running")["requests"]
                if r["load"] == read
            ]

        [request] = eventually(running)
        self.assertEqual(self.admin.get("requests", request["id"], "rejects")["total"], 1)
        self.assertEqual(self.admin.get("tabs", tab)["load"]["request"], request["id"])

    def test_looking_leaves_nothing_in_the_log(self):
        before = self.admin.get("requests")["total"]
        for path in ("tables", "databases", "logins", "jobs", "charts", "package-runs", "lineage"):
            self.admin.get(path)
        self.assertEqual(self.admin.get("requests")["total"], before)

    def test_cancelling_takes_ownership_or_the_right_to_kill(self):
        clerk = self.user("clerk")
        watcher = self.user("watcher", "GRANT VIEW DATABASE STATE TO watcher")
        for canceller in (clerk, self.admin):
            tab = clerk.tab()
            clerk.post("tabs", tab, "run", sql=LONG)
            [request] = eventually(lambda: clerk.get("requests", status="running")["requests"])
            self.refused(403, "KILL", watcher.post, "requests", request["id"], "cancel")
            canceller.post("requests", request["id"], "cancel")
            self.assertEqual(clerk.finish(tab)["status"], "cancelled")
            self.refused(409, "ended", canceller.post, "requests", request["id"], "cancel")


class Administration(ConsoleTest):
    NAME = "a]'; -- /é"

    def test_a_login_from_its_making_to_its_end(self):
        admin, name = self.admin, self.NAME
        admin.post("logins", name=name, password="it's secret")
        admin.post("users", database="kontor", name=name, login=name)
        admin.post("roles", database="kontor", name="readers")
        admin.post("members", database="kontor", role="readers", member=name)
        admin.post("members", role="bulkadmin", member=name)
        for resource_class in ("xlargerc", "staticrc20"):
            admin.put("resource-class", database="kontor", user=name, resourceClass=resource_class)
        roles = admin.get("roles", database="kontor")
        self.assertIn({"name": "readers", "fixed": False, "members": [name]}, roles["roles"])
        self.assertIn(
            {"name": name, "login": name, "roles": ["readers"], "resourceClass": "staticrc20"},
            roles["users"],
        )
        self.assertIn({"name": "xlargerc", "slots": 28}, roles["resourceClasses"])
        self.assertEqual(admin.get("logins")["logins"][-1]["roles"], ["bulkadmin"])

        own = self.visitor().sign_in(name, "it's secret")
        own.patch("logins", name, password=PASSWORD, oldPassword="it's secret")
        self.refused(401, "", own.get, "session")
        own.sign_in(name)
        self.refused(409, "logged in", admin.delete, "logins", name)
        admin.patch("logins", name, disabled=True)
        eventually(
            lambda: admin.rows("SELECT DISTINCT login_name FROM sys.dm_exec_sessions") == [["sa"]]
        )
        admin.delete("members", database="kontor", role="readers", member=name)
        admin.delete("roles", database="kontor", name="readers")
        admin.delete("users", database="kontor", name=name)
        admin.delete("logins", name)
        self.assertEqual([login["name"] for login in admin.get("logins")["logins"]], ["sa"])
        self.assertNotIn("secret", str(admin.get("requests")))

    def test_each_change_takes_its_right(self):
        self.add_login("other")
        clerk = self.user("clerk")
        self.assertNotIn("other", str((clerk.get("logins"), clerk.get("roles", database="kontor"))))
        self.refused(403, "", clerk.post, "logins", name="x", password=PASSWORD)
        self.refused(403, "", clerk.post, "roles", database="kontor", name="x")
        self.refused(403, "", clerk.get, "firewall")
        self.refused(403, "", clerk.put, "firewall", "all", first="0.0.0.0", last="9.9.9.9")
        self.refused(404, "", clerk.patch, "logins", "other", password=PASSWORD)
        self.refused(404, "", clerk.patch, "logins", "clerk", password="Without the old one")
        self.refused(404, "", clerk.post, "members", role="sysadmin", member="clerk")
        self.refused(
            404,
            "",
            clerk.put,
            "resource-class",
            database="kontor",
            user="clerk",
            resourceClass="largerc",
        )
        self.refused("40.", "permission", clerk.post, "databases", "kontor", "pause")

    def test_pausing_ends_the_tabs_in_a_database_but_no_sign_in(self):
        self.call("sql", "CREATE DATABASE sales; ALTER LOGIN sa WITH DEFAULT_DATABASE = sales")
        self.admin.sign_in()
        tab = self.admin.run("CREATE TABLE t (n int)")["id"]
        self.admin.post("databases", "sales", "pause")
        eventually(lambda: self.admin.send("GET", f"/api/tabs/{tab}").status == 404)
        again = self.visitor().sign_in()
        self.assertIn(
            ("sales", True),
            [(d["name"], d["paused"]) for d in again.get("databases")["databases"]],
        )
        self.assertEqual(again.get("tables")["total"], 0)
        self.refused(400, "paused", again.tab, database="sales")
        again.post("databases", "sales", "resume")
        self.assertEqual(self.admin.get("tables")["total"], 1)
