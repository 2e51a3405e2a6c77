"""Who gets into the console's API, and what is refused on the way."""

import contextlib
import json
import random
import socket

from console import ConsoleTest, Refused
from serving import FOREVER, PASSWORD, PATIENCE, eventually

# A source on the loopback interface that the server takes for another machine.
ELSEWHERE = "127.0.0.2"


class SigningIn(ConsoleTest):
    def test_nothing_answers_without_a_sign_in(self):
        stranger = self.visitor()
        for path in ("session", "tables", "requests", "jobs", "logins", "charts", "nothing"):
            self.refused(401, "Sign in first", stranger.get, path)
        self.refused(401, "Sign in first", stranger.post, "tabs")
        name = self.admin.headers["Cookie"].split("=")[0]
        self.refused(401, "", stranger.call, "GET", "session", Cookie=f"{name}={'0' * 64}")

    def test_failures_do_not_tell_which_logins_exist(self):
        self.add_login("clerk", "ALTER LOGIN clerk DISABLE")
        for name, password in (("sa", "wrong"), ("nobody", PASSWORD), ("clerk", PASSWORD)):
            error = self.refused(401, "", self.visitor().sign_in, name, password)
            self.assertEqual(error["message"], f"Login failed for user '{name}'.")
        self.assertNotIn("wrong", self.log.until("'clerk'"))
        self.refused(400, "'login' must be given", self.visitor().sign_in, "")

    def test_the_cookie_is_out_of_a_scripts_reach(self):
        self.assertRegex(
            self.admin.cookie, r"^kontor-\d+=\w{64}; Path=/; HttpOnly; SameSite=Strict$"
        )
        secure = self.visitor(secure=True).sign_in()
        self.assertRegex(secure.cookie, r"^__Host-kontor-.*; Secure$")
        sql = "SELECT encrypt_option FROM sys.dm_exec_connections WHERE session_id = @@SPID"
        self.assertEqual(secure.rows(sql), [["TRUE"]])
        plain = secure.headers["Cookie"].removeprefix("__Host-")
        self.refused(401, "", self.visitor().call, "GET", "session", Cookie=plain)

    def test_signing_out_rolls_back(self):
        self.admin.rows("CREATE TABLE t (n int)")
        other = self.visitor().sign_in()
        self.assertTrue(other.run("BEGIN TRAN; INSERT t VALUES (1)")["inTransaction"])
        cookie = other.headers["Cookie"]
        other.delete("session")
        self.assertIn("Max-Age=0", other.cookie)
        self.refused(401, "", other.call, "GET", "session", Cookie=cookie)
        self.assertEqual(self.admin.rows("INSERT t VALUES (2); SELECT n FROM t"), [["2"]])

    def test_a_change_to_a_login_ends_its_sign_ins(self):
        self.add_login("clerk")
        changes = (
            "ALTER LOGIN clerk DISABLE; ALTER LOGIN clerk ENABLE",
            f"ALTER LOGIN clerk WITH PASSWORD = N'{PASSWORD}'",
            "USE master; DENY CONNECT SQL TO clerk",
        )
        sessions = "SELECT COUNT(*) FROM sys.dm_exec_sessions WHERE login_name = 'clerk'"
        for change in changes:
            clerk = self.visitor().sign_in("clerk")
            clerk.post("tabs", clerk.tab(), "run", sql=FOREVER)
            self.admin.rows(change)
            self.refused(401, "", clerk.get, "session")
            eventually(lambda: self.admin.rows(sessions) == [["0"]])

    def test_a_user_with_its_own_password_stays_in_its_database(self):
        own = f"CREATE USER ann WITH PASSWORD = N'{PASSWORD}'"
        self.admin.rows(f"{own}; CREATE DATABASE other")
        self.admin.rows(own, database="other")
        ann = self.visitor().sign_in("ann", database="kontor")
        self.assertEqual(ann.rows("SELECT DB_NAME(), USER_NAME()"), [["kontor", "ann"]])
        self.refused(403, "cannot be accessed", ann.tab, database="other")
        self.assertEqual(ann.get("jobs"), {"jobs": []})
        self.admin.rows("CREATE LOGIN ann WITH PASSWORD = 'Someone else 1'")
        self.refused(401, "", ann.tab)

    def test_another_machine_needs_a_rule_and_tls(self):
        far = self.visitor(secure=True, source=ELSEWHERE)
        self.refused(403, "not allowed to access", far.sign_in)
        self.assertEqual(far.send("GET", "/").status, 403)
        self.admin.put("firewall", "office", first=ELSEWHERE, last=ELSEWHERE)
        self.refused(403, "Encryption is required", self.visitor(source=ELSEWHERE).sign_in)
        self.assertEqual(far.sign_in().get("firewall")["address"], ELSEWHERE)
        near = self.visitor(secure=True)
        self.refused(401, "", near.call, "GET", "session", Cookie=far.headers["Cookie"])
        self.admin.delete("firewall", "office")
        self.refused(403, "not allowed to access", far.get, "session")

    def test_the_sign_in_that_was_idle_longest_makes_room(self):
        others = [self.visitor().sign_in() for _ in range(31)]
        self.admin.get("session")
        self.visitor().sign_in()
        self.refused(401, "", others[0].get, "session")
        self.assertEqual(
            [each.get("session")["login"] for each in (self.admin, others[1])], ["sa"] * 2
        )

    def test_requests_at_a_time_are_limited(self):
        headers = self.admin.headers | {
            "Host": "localhost",
            "Expect": "100-continue",
            "Content-Length": 2,
        }
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        with contextlib.ExitStack() as links:
            for _ in range(16):
                link = links.enter_context(
                    socket.create_connection(("127.0.0.1", self.http_port), PATIENCE)
                )
                link.sendall(f"POST /api/tabs HTTP/1.1\r\n{head}\r\n".encode())
                self.assertIn(b"100 Continue", link.recv(100))
            self.refused(429, "16 requests", self.admin.get, "session")
        eventually(lambda: self.admin.send("GET", "/api/session").status == 200)

    def test_stopping_ends_what_the_tabs_run(self):
        self.admin.post("tabs", self.admin.tab(), "run", sql=FOREVER)
        self.stop()


class OtherSites(ConsoleTest):
    options = ("--http-host", "Warehouse.example")

    def test_only_the_servers_own_names_are_answered(self):
        for host in ("localhost:1", "127.0.0.1", "[::1]:80", "warehouse.EXAMPLE:8080"):
            self.assertEqual(self.admin.call("GET", "session", Host=host)["login"], "sa")
        for host in ("other.example", "localhost.example", "127.0.0.1.example", "[x]", ""):
            self.refused(421, "--http-host", self.admin.call, "GET", "session", Host=host)
            self.assertEqual(self.admin.send("GET", "/", Host=host).status, 421)

    def test_another_sites_page_is_refused(self):
        own = f"http://127.0.0.1:{self.http_port}"
        self.admin.call("POST", "tabs", {}, Origin=own, Sec_Fetch_Site="same-origin")
        credentials = {"login": "sa", "password": PASSWORD}
        for headers in (
            {"Origin": "http://other.example"},
            {"Origin": "http://127.0.0.1:1"},
            {"Origin": "null"},
            {"Sec_Fetch_Site": "cross-site"},
            {"Sec_Fetch_Site": "same-site"},
        ):
            self.refused(403, "another site", self.admin.call, "POST", "tabs", {}, **headers)
            self.refused(403, "another site", self.admin.call, "GET", "session", **headers)
            self.refused(403, "", self.visitor().call, "POST", "session", credentials, **headers)
        as_form = {"Content_Type": "text/plain"}
        self.refused(400, "json", self.visitor().call, "POST", "session", credentials, **as_form)

    def test_a_change_takes_the_token_of_its_sign_in(self):
        for token in (None, "", self.visitor().sign_in().me["token"]):
            self.refused(403, "Token", self.admin.call, "POST", "tabs", {}, X_Kontor_Token=token)

    def test_every_response_has_the_content_policy(self):
        for path in ("/", "/tables/a.b", "/api/session", "/api/nothing", "/assets/nothing.js"):
            response = self.admin.send("GET", path)
            policy = response.getheader("Content-Security-Policy")
            self.assertIn("default-src 'none'; script-src 'self';", policy)
            self.assertNotIn("unsafe", policy)
            self.assertEqual(response.getheader("X-Content-Type-Options"), "nosniff")
            self.assertIsNone(response.getheader("Access-Control-Allow-Origin"))
            self.assertEqual(response.status, 404 if "nothing" in path else 200)

    def test_the_console_is_built_in(self):
        page = self.visitor().send("GET", "/tables/1").data.decode()
        script = page.split('src="')[1].split('"')[0]
        response = self.visitor().send("GET", script)
        self.assertIn("text/javascript", response.getheader("Content-Type"))
        self.assertEqual(self.visitor().send("HEAD", script).data, b"")
        self.assertEqual(self.visitor().send("GET", "/../kontor-format").data.decode(), page)


class BadInput(ConsoleTest):
    options = ("--stall-timeout", "2")

    def answer(self, request):
        with socket.create_connection(("127.0.0.1", self.http_port), PATIENCE) as link:
            link.sendall(request)
            return b"".join(iter(lambda: link.recv(65536), b""))

    def test_what_is_not_http_is_refused(self):
        start = (
            b"POST /api/session HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        )
        end = b"HTTP/1.0\r\nHost: localhost\r\n\r\n"
        for request, status in (
            (b"hello\r\n\r\n", 400),
            (b"GET /%zz " + end, 400),
            (b"GET /api/tables?q=%FF " + end, 400),
            (b"GET /%00 " + end, 400),
            (b"GET http://localhost/ " + end, 400),
            (b"PUT / " + end, 405),
            (b"GET / HTTP/1.0\r\nHost: localhost\r\nHost: other\r\n\r\n", 421),
            (start + b"Long: " + b"x" * 20_000 + b"\r\n\r\n", 431),
            (start + b"Content-Length: 20000\r\n\r\n", 413),
            (start + b"Content-Length: 2\r\nContent-Length: 3\r\n\r\n{}", 400),
            (start + b"Transfer-Encoding: chunked\r\n\r\n5000\r\n" + b" " * 0x5000, 413),
        ):
            self.assertTrue(self.answer(request).startswith(b"HTTP/1.1 %d " % status), request[:80])

    def test_requests_may_follow_each_other_unanswered(self):
        request = b"GET /api/session HTTP/1.1\r\nHost: localhost\r\n"
        answer = self.answer(request + b"\r\n" + request + b"Connection: close\r\n\r\n")
        self.assertEqual(answer.count(b"HTTP/1.1 401"), 2)

    def test_a_request_that_never_ends_is_dropped(self):
        self.assertNotIn(b"200 OK", self.answer(b"GET / HTTP/1.1\r\nHost: loc"))

    def test_a_wrong_body_names_its_fault(self):
        for body, status, text in (
            (b"[]", 400, "a JSON object"),
            (b'{"dialect": ', 400, "a JSON object"),
            (b'{"dialect": "\xff"}', 400, "UTF-8"),
            (b'{"database": "a\\u0000"}', 400, "NUL"),
            (b'{"dialect": 1}', 400, "'dialect' must be text"),
            (b'{"dialect": "sql"}', 400, "tsql or spark or postgres"),
            (b'{"dialekt": "tsql"}', 400, "no field 'dialekt'"),
            (b'{"dialect": ' + b"[" * 1000 + b"]" * 1000 + b"}", 400, "128"),
            (b" " * (8 << 20) + b"{}", 413, "larger than"),
        ):
            self.refused(status, text, self.admin.call, "POST", "tabs", body)
        self.refused(400, "'limit' must be .* 1 to 1000", self.admin.get, "tables", limit=1001)
        self.refused(405, "", self.admin.put, "tables")
        for table in ("x", "-1", 2**32 + 1, 10**30):
            self.refused(404, "no such table", self.admin.get, "tables", table)

    def test_tabs_and_uploads_are_limited(self):
        tabs = [self.admin.tab() for _ in range(32)]
        self.refused(429, "32 tabs", self.admin.tab)
        self.admin.delete("tabs", tabs[0])
        self.admin.tab()
        uploads = [self.admin.call("POST", "uploads?name=a.csv", b"a\n1")["id"] for _ in range(9)]
        self.refused(404, "", self.admin.delete, "uploads", uploads[0])
        self.admin.delete("uploads", uploads[1])
        too_long = {"Content_Length": str(3 << 30)}
        self.refused(413, "", self.admin.call, "POST", "uploads?name=a.csv", b"", **too_long)

    def test_a_server_removes_only_the_uploads_of_a_killed_one(self):
        temporary = self.folder / "temporary"
        temporary.mkdir()
        self.environment["TMPDIR"] = str(temporary)
        for name in ("killed", "running"):
            self.server.kill()
            self.server.wait()
            self.serve()
            self.admin.call("POST", "uploads?name=a.csv", name.encode())
        self.serve("--warehouse", "other")
        left = [file.read_text() for file in temporary.rglob("*") if file.is_file()]
        self.assertEqual(left, ["running"])

    def test_no_value_makes_an_endpoint_fail_within(self):
        self.admin.rows("CREATE TABLE t (n int)")
        self.write("shop/a.sql", "SELECT 1")
        self.call("job", "add", "shop")
        eventually(lambda: self.admin.get("projects")["projects"])
        upload = self.admin.call("POST", "uploads?name=a.csv", b"n,m\n1,x\n")["id"]
        odd = [
            "",
            " ",
            ".",
            "..",
            "'",
            "]",
            '"',
            "\\",
            "\n",
            "#t",
            "%",
            "表",
            "x" * 300,
            "1",
            -1,
            2**63,
            True,
            [],
            [""],
            {},
            [{}],
        ]
        columns = [{"name": "n", "type": "int"}, {"name": "m", "type": "varchar(1)"}]
        table = {"database": "kontor", "schema": "dbo", "columns": columns}
        hints = {
            "separator": ",",
            "quote": '"',
            "encoding": "UTF-8",
            "headerRow": 1,
            "firstRow": 2,
            "nulls": [],
        }
        chart = {
            "title": "a",
            "kind": "bar",
            "dialect": "spark",
            "database": "kontor",
            "sql": "SELECT 1",
        }
        sound = {
            "POST tables": table | {"name": "u", "primaryKey": ["n"], "comment": "c"},
            "POST foreign-tables": table | {"name": "f", "sourceTable": "t", "sourceSchema": "dbo"},
            f"POST uploads/{upload}/suggestion": {"hints": hints},
            f"POST uploads/{upload}/load": table | {"table": "v", "maxRejects": 1},
            "POST charts": chart,
            "POST roles": {"database": "kontor", "name": "r"},
            "POST members": {"role": "bulkadmin", "member": "sa"},
            "PUT firewall/a": {"first": "10.0.0.1", "last": "10.0.0.2"},
            "PUT projects/shop/file": {"path": "b.sql", "text": "SELECT 1", "version": ""},
            "PUT projects/shop/schedules/a": {"cron": "0 0 1 1 *", "select": ["b"], "version": ""},
            "POST projects/shop/build": {"from": "2024-01-01", "select": ["a"], "parallel": 1},
        }
        chance = random.Random(3)

        def spoilt(value):
            if not isinstance(value, dict | list) or not value or chance.random() < 0.1:
                return chance.choice(odd)
            changed = value.copy()
            key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
            changed[key] = spoilt(value[key])
            return changed

        for route, body in sound.items():
            for _ in range(40):
                given = json.dumps(spoilt(body)).encode()
                try:
                    answer = self.admin.call(*route.split(), given)
                    if "events" in answer:
                        self.assertNotIn("140000", str(self.admin.finish(answer["id"])), given)
                        self.admin.delete("tabs", answer["id"])
                except Refused as refusal:
                    self.assertLess(refusal.status, 500, (route, given, refusal))
        self.stop()
