"""Projects, their runs and their files."""

from concurrent.futures import ThreadPoolExecutor

from console import ConsoleTest, Refused
from serving import FOREVER, eventually

SETTINGS = """\
# The shop.
layers:
  RAW: raw*
  MART: sums*
checks:
  sums:
    - row_count: {max: 2}
      blocking: false
"""


class ProjectTest(ConsoleTest):
    def setUp(self):
        super().setUp()
        self.admin.rows("CREATE TABLE raw (day date); CREATE TABLE sums (day date, n int)")
        self.write("shop/kontor.yml", SETTINGS)
        self.write(
            "shop/raw.sql", "DELETE raw WHERE day = '${DATE}'; INSERT raw VALUES ('${DATE}')"
        )
        self.write(
            "shop/sums.sql",
            "DELETE sums WHERE day = '${DATE}'; PRINT 'summing';"
            "INSERT sums SELECT day, COUNT(*) FROM raw WHERE day = '${DATE}' GROUP BY day",
        )
        self.call("job", "add", "shop")
        eventually(lambda: self.admin.get("projects")["projects"])

    def ended(self, run, visitor=None, job="shop"):
        def ask():
            state = (visitor or self.admin).get("jobs", job, "runs", run["id"])
            return state["status"] != "running" and state

        return eventually(ask)

    def build(self, visitor=None, job="shop", **request):
        return self.ended(
            (visitor or self.admin).post("projects", job, "build", **request), visitor, job
        )


class Builds(ProjectTest):
    DATES = {"from": "2024-02-28", "to": "2024-03-01"}

    def test_a_backfill_fills_the_grid_and_the_tables_page(self):
        raw, sums = self.admin.get("projects", "shop")["tasks"]
        self.assertEqual((raw["layer"], sums["upstream"]), ("RAW", ["raw"]))
        table = self.admin.table("sums")
        self.assertEqual(sums["writes"], [{"name": "kontor.dbo.sums", "id": table}])
        self.assertEqual(self.build(**self.DATES)["status"], "succeeded")
        grid = self.admin.get("projects", "shop", "grid")
        self.assertEqual(grid["dates"], ["2024-02-28", "2024-02-29", "2024-03-01"])
        self.assertEqual([cell["status"] for cell in grid["cells"]], ["succeeded"] * 6)

        self.build(**{"from": "2024-02-29"}, select=["sums"], force=True)
        runs = self.admin.get("projects", "shop", "runs", task="sums", date="2024-02-29")["runs"]
        self.assertEqual(len(runs), 2)
        self.assertIn("summing", self.admin.get("projects", "shop", "runs", runs[0]["id"])["log"])
        page = self.visitor().sign_in().get("tables", table)
        self.assertEqual(
            (page["layer"], page["lastWrite"]), ("MART", runs[0] | {"project": "shop"})
        )
        self.assertEqual([(c["passed"], c["blocking"]) for c in page["checks"]], [(False, False)])

    def test_a_run_can_be_stopped(self):
        self.write("shop/slow.sql", FOREVER)
        run = self.admin.post("projects", "shop", "build", select=["slow"])
        eventually(lambda: self.admin.get("projects", "shop", "grid")["cells"])
        self.assertTrue(self.admin.get("projects")["projects"][0]["running"])
        self.refused(409, "", self.admin.post, "jobs", "shop", "start")
        self.admin.post("jobs", "shop", "stop")
        self.assertEqual(self.ended(run)["status"], "cancelled")
        self.refused(409, "", self.admin.post, "jobs", "shop", "stop")
        self.refused(400, "", self.admin.post, "projects", "shop", "build", **{"from": "soon"})

    def test_a_cycle_is_a_problem_that_can_be_mended(self):
        self.write("shop/raw.sql", "INSERT raw SELECT day FROM sums")
        self.write("shop/kontor.yml", "tasks:\n  raw: {after: sums}\n  sums: {after: raw}\n")
        project = self.admin.get("projects", "shop")
        self.assertIn("sums", project["problem"])
        self.assertEqual([task["file"] for task in project["tasks"]], ["raw.sql", "sums.sql"])

    def test_another_login_sees_nothing_of_it(self):
        run = self.build(**self.DATES)
        task = self.admin.get("projects", "shop", "runs")["runs"][0]["id"]
        clerk = self.user("clerk", "GRANT SELECT ON sums TO clerk")
        self.assertEqual(
            (clerk.get("projects"), clerk.get("jobs")), ({"projects": []}, {"jobs": []})
        )
        for path in ("", "/grid", "/runs", f"/runs/{task}", "/file?path=raw.sql"):
            self.refused(404, "", clerk.call, "GET", f"projects/shop{path}")
        self.refused(404, "", clerk.get, "jobs", "shop", "runs", run["id"])
        self.refused(404, "", clerk.post, "projects", "shop", "build")
        self.refused(404, "", clerk.patch, "jobs", "shop", enabled=False)
        self.refused(
            404, "", clerk.put, "projects", "shop", "file", path="a.sql", text="", version=""
        )
        page = clerk.get("tables", clerk.table("sums"))
        self.assertEqual((page["lastWrite"], page["checks"][0]["finding"]), (None, ""))

        # Nor through a project of its own that takes the other's name.
        self.write("own/a.sql", "SELECT 1")
        self.call("job", "add", "own", "--owner", "clerk")
        eventually(lambda: clerk.get("projects")["projects"])
        clerk.put("projects", "own", "file", path="kontor.yml", text="name: shop", version="")
        self.assertEqual(clerk.get("projects", "own", "grid")["cells"], [])
        self.refused(404, "", clerk.get, "projects", "own", "runs", task)

    def test_an_owner_has_no_more_than_its_own_rights(self):
        clerk = self.user("clerk")
        self.call("job", "add", "shop", "--owner", "clerk")
        eventually(lambda: clerk.get("projects")["projects"])
        self.assertEqual(self.build(clerk)["status"], "failed")
        self.assertIn("permission", clerk.get("projects", "shop", "grid")["cells"][0]["error"])
        outside = self.write("outside.sql", "SELECT FROM hidden_words")
        clerk.put("projects", "shop", "file", path="a.sql", text=f":r {outside}", version="")
        self.assertIn("outside.sql", clerk.get("projects", "shop")["problem"])
        self.assertNotIn("FROM", clerk.get("projects", "shop")["problem"])

    def test_a_job_of_steps(self):
        self.admin.rows(
            "EXEC msdb.dbo.sp_add_job 'Night/ly';"
            "EXEC msdb.dbo.sp_add_jobstep @job_name = 'Night/ly', "
            "@step_name = 'One', @command = 'THROW 50000, ''broken'', 1'; "
            "EXEC msdb.dbo.sp_add_jobserver @job_name = 'Night/ly'"
        )
        run = self.ended(self.admin.post("jobs", "Night/ly", "start"), job="Night/ly")
        self.assertEqual(run["status"], "failed")
        self.assertIn("broken", run["log"])
        self.admin.patch("jobs", "Night/ly", enabled=False)
        self.assertFalse(self.admin.get("jobs")["jobs"][0]["enabled"])
        self.refused(404, "no such project", self.admin.get, "projects", "Night/ly")


class Files(ProjectTest):
    def save(self, path, text, version="", visitor=None):
        return (visitor or self.admin).put(
            "projects", "shop", "file", path=path, text=text, version=version
        )

    def read(self, path):
        return self.admin.get("projects", "shop", "file", path=path)

    def test_no_change_is_lost(self):
        file = self.folder / "shop/raw.sql"
        file.chmod(0o640)
        saved = self.save("raw.sql", "SELECT N'新'\r\n", self.read("raw.sql")["version"])
        self.assertEqual(
            (file.read_bytes().decode(), file.stat().st_mode & 0o777), (saved["text"], 0o640)
        )
        file.write_text("SELECT 2")
        self.refused(409, "has been changed", self.save, "raw.sql", "SELECT 3", saved["version"])
        self.refused(409, "has been changed", self.save, "raw.sql", "SELECT 3")
        version = self.read("raw.sql")["version"]

        def race(visitor):
            try:
                return self.save("raw.sql", f"-- {id(visitor)}", version, visitor)["text"]
            except Refused:
                return None

        with ThreadPoolExecutor() as pool:
            texts = pool.map(race, [self.visitor().sign_in() for _ in range(4)])
        self.assertEqual([text for text in texts if text], [file.read_text()])
        self.save("dwd/new.hql", "SELECT 1")
        self.assertIn(
            "dwd/new", [task["name"] for task in self.admin.get("projects", "shop")["tasks"]]
        )

    def test_no_path_leaves_the_folder(self):
        outside = self.write("other/a.sql", "SELECT 1")
        for path in (
            "../other/a.sql",
            str(outside),
            "a//b.sql",
            ".git/a.sql",
            "a.sh",
            "a/kontor.yml",
        ):
            self.refused(400, "neither", self.read, path)
            self.refused(400, "neither", self.save, path, "x")
        (self.folder / "shop/link.sql").symlink_to(outside)
        (self.folder / "shop/linked").symlink_to(outside.parent)
        for path in ("link.sql", "linked/a.sql", "linked/b.sql"):
            self.refused(403, "link", self.read, path)
            self.refused(403, "link", self.save, path, "x")
        self.assertEqual([file.read_text() for file in outside.parent.iterdir()], ["SELECT 1"])
        self.refused(404, "no such file", self.read, "missing/a.sql")
        self.refused(413, "4 MiB", self.save, "a.sql", "x" * (5 << 20))

    def schedule(self, method, name, **change):
        version = self.admin.get("projects", "shop")["settingsVersion"]
        method("projects", "shop", "schedules", name, version=version, **change)
        return self.read("kontor.yml")["text"]

    def test_settings_that_cannot_be_read_are_not_saved(self):
        version = self.read("kontor.yml")["version"]
        self.refused(400, "kontor.yml.*1", self.save, "kontor.yml", "shedules: 1", version)
        self.refused(400, "", self.schedule, self.admin.put, "nightly", cron="often")
        self.refused(404, "", self.schedule, self.admin.delete, "nightly")
        self.refused(
            409, "", self.admin.put, "projects", "shop", "schedules", "a", cron="@daily", version=""
        )
        self.assertEqual(self.read("kontor.yml")["text"], SETTINGS)

    def test_a_schedule_changes_only_its_own_lines(self):
        put, delete = self.admin.put, self.admin.delete
        text = self.schedule(put, "a: b", cron="*/5 0 1 1 *", select=["+sums"], enabled=True)
        self.assertEqual(
            text,
            f'{SETTINGS}schedules:\n  "a: b":\n    cron: "*/5 0 1 1 *"\n    select: ["+sums"]\n',
        )
        self.assertRegex(self.admin.get("projects", "shop")["schedules"][0]["next"], "-01-01T00:")
        self.assertEqual(self.schedule(delete, "a: b"), f"{SETTINGS}schedules:\n")

        start = "schedules: # when\n    # first\n"
        one = "    one:\n        cron: 0 1 1 1 *\n        select:{}\n        retries: 2 # twice\n"
        first = one.format("\n        - raw")
        second = "\n    # second\n    two: {cron: 0 2 1 1 *, retries: 1}\n"
        end = "\n# zone\ntime_zone: UTC\n"
        self.write("shop/kontor.yml", start + first + second + end)
        first = one.format(" []") + "        enabled: false\n"
        self.assertEqual(
            self.schedule(put, "one", cron="0 1 1 1 *", select=[], enabled=False),
            start + first + second + end,
        )
        second = '\n    # second\n    two:\n      cron: "0 3 1 1 *"\n      retries: "1"\n'
        self.assertEqual(self.schedule(put, "two", cron="0 3 1 1 *"), start + first + second + end)
        self.assertEqual(self.schedule(delete, "one"), start + second + end)

        self.write("shop/kontor.yml", "schedules: {one: {cron: 0 1 1 1 *}, two: {cron: 0 2 1 1 *}}")
        self.refused(400, "Edit the file", self.schedule, delete, "one")
