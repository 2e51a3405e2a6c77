"""Jobs in a real server: their steps, `kontor job`, and mail and webhooks to mocks on loopback."""

import email
import email.policy
import json
import logging
import socket
import sqlite3
import sys
import threading
import zipfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from aiosmtpd.controller import Controller
from serving import FOREVER, ServerTest, eventually, fetch

sys.path.append(str(Path(__file__).parent.parent / "packages"))
from builder import database, package, sql_task, variable  # noqa: E402
from task_parts import given, process_task  # noqa: E402

logging.disable()


def literal(value):
    return "N'" + value.replace("'", "''") + "'" if isinstance(value, str) else str(value)


def procedure(called, **arguments):
    given = ", ".join(f"@{name} = {literal(value)}" for name, value in arguments.items())
    return f"EXEC msdb.dbo.{called} {given};\n"


class JobTest(ServerTest):
    def setUp(self):
        super().setUp()
        self.call("sql", "CREATE TABLE seen (what nvarchar(99))")

    def add_job(self, command, name="job", job=None, **step):
        step = {"database_name": "kontor"} | step
        self.call(
            "sql",
            procedure("sp_add_job", job_name=name, **(job or {}))
            + procedure("sp_add_jobstep", job_name=name, step_name="one", command=command, **step)
            + procedure("sp_add_jobserver", job_name=name),
        )

    def run_job(self, *words, name="job", status=0):
        """Returns its log."""
        started = self.start("job", "start", name, "--wait", *words)
        errors = started.communicate()[1].decode()
        log = self.call("job", "log", name)[0]
        self.assertEqual(started.returncode, status, errors + log)
        return log

    def run_step(self, command, status=0, **step):
        self.add_job(command, **step)
        log = self.run_job(status=status)
        self.call("job", "remove", "job")
        return log

    def seen(self):
        return sorted(what for (what,) in self.rows("SELECT what FROM seen"))

    def statuses(self, name="job"):
        return [run["status"] for run in self.records("job", "history", name)]

    def noting_package(self, *more):
        insert = sql_task("Note", "INSERT seen VALUES (?)", bindings=[given("0", "What", 130)])
        return package(database(), variable("What", "plain"), insert, *more)


class StepTest(JobTest):
    options = ("--mount", "\\\\SSISDB=data")

    def test_a_client_starts_a_job_and_reads_its_history(self):
        self.add_job('INSERT seen VALUES ("$(ESCAPE_DQUOTE(JOBNAME))")\nGO 2\nPRINT 7', 'a "b"')
        client = self.odbc()
        client.execute("{CALL msdb.dbo.sp_start_job (?)}", 'a "b"')
        history = "SELECT step_id, run_status, message FROM msdb.dbo.sysjobhistory ORDER BY 1"
        eventually(lambda: len(fetch(client, history)) == 2)
        self.assertEqual(
            fetch(client, history),
            [
                (0, 1, "The job succeeded. The last step to run was step 1 (one)."),
                (1, 1, "Executed as user: sa. 7 The step succeeded."),
            ],
        )
        self.assertEqual(self.seen(), ['a "b"'] * 2)

    def test_a_schedule_runs_by_the_real_clock(self):
        self.add_job("INSERT seen VALUES ('on time')", job={"delete_level": 1})
        due = datetime.now(UTC) + timedelta(seconds=5)
        once = {"active_start_date": f"{due:%Y%m%d}", "active_start_time": f"{due:%H%M%S}"}
        self.call("sql", procedure("sp_add_jobschedule", job_name="job", name="once", **once))
        eventually(lambda: self.records("job", "list") == [])
        self.assertEqual(self.seen(), ["on time"])

    def test_a_stopped_job_rolls_back(self):
        self.add_job(f"BEGIN TRAN; INSERT seen VALUES ('half'); PRINT 'inside'; {FOREVER}")
        self.call("job", "start", "job")
        eventually(lambda: "inside" in self.call("job", "log", "job")[0])
        self.assertIn("already running", self.errors("job", "start", "job"))
        activity = "SELECT COUNT(*) FROM msdb.dbo.sysjobactivity WHERE stop_execution_date IS NULL"
        self.assertEqual(self.rows(activity), [(1,)])
        self.call("job", "stop", "job")
        eventually(lambda: self.statuses() == ["cancelled"])
        self.assertEqual((self.seen(), self.rows(activity)), ([], [(0,)]))
        self.assertIn("not running", self.errors("job", "stop", "job"))

    def test_an_open_transaction_fails_its_step(self):
        self.assertIn("still open", self.run_step("BEGIN TRAN; INSERT seen VALUES ('x')", 1))
        self.assertIn("escape macro", self.run_step("PRINT '$(DATE)'", 1))

    def test_the_output_file_has_every_row(self):
        query = "SELECT value FROM GENERATE_SERIES(1, 30)"
        file = "C:\\data\\out_$(ESCAPE_NONE(STEPID)).txt"
        self.assertIn("and 10 more", self.run_step(query, output_file_name=file))
        self.assertIn("29\n30\n", (self.folder / "data/out_1.txt").read_text())

    def test_packages_run_by_the_options_that_management_studio_writes(self):
        self.write("data/my etl/Load.dtsx", self.noting_package())
        self.write("data/Sales/Loose/Load.dtsx", self.noting_package())
        with zipfile.ZipFile(self.folder / "data/Sales/Packed.ispac", "w") as packed:
            packed.writestr("Load.dtsx", self.noting_package())
            packed.writestr("@Project.manifest", MANIFEST)
        setting = r'/SET "\"\Package.Variables[User::What].Value\"";"\"two words\""'
        file = r'/FILE "\"C:\data\my etl\Load.dtsx\""'
        self.run_step(f"{file} /CHECKPOINTING OFF {setting} /REPORTING E", subsystem="SSIS")
        for project in ("Loose", "Packed"):
            self.run_step(
                rf'/ISSERVER "\"\SSISDB\Sales\{project}\Load.dtsx\"" /SERVER "\".\"" '
                r'/Par "\"$ServerOption::SYNCHRONIZED(Boolean)\"";True /CALLERINFO SQLAGENT',
                subsystem="SSIS",
            )
        self.run_step(rf'"C:\Program Files\DTExec.exe" {file}', subsystem="CmdExec")
        self.assertEqual(self.seen(), ["plain"] * 3 + ["two words"])

    def test_programs(self):
        self.write("data/in.txt", "mounted text\n")
        run = lambda command, *status, **more: self.run_step(  # noqa: E731
            command, *status, subsystem="CmdExec", **more
        )
        self.assertIn("mounted text", run("cat.exe C:\\data\\in.txt"))
        self.assertIn("HI", run("echo hi | tr a-z A-Z; exit 3", cmdexec_success_code=3))
        self.assertIn("Exit Code 3", run("exit 3", 1))
        self.assertNotIn("KONTOR_ADMIN_PASSWORD", run("env | cut -d= -f1"))
        self.assertIn("cmd.exe", run("cmd /c dir", 1))
        self.assertIn("the sign >", run("cat.exe C:\\data\\in.txt > C:\\data\\out.txt", 1))

    def test_what_a_job_of_another_login_cannot_reach(self):
        self.add_login("ann", "GRANT INSERT ON seen TO ann")
        as_ann = {"job": {"owner_login_name": "ann"}}
        log = self.run_step("touch made", 1, subsystem="CmdExec", **as_ann)
        self.assertIn("Only an administrator's job", log)
        self.run_step("PRINT 1", output_file_name="made", **as_ann)

        self.write("data/Load.dtsx", self.noting_package())
        self.write("data/Run.dtsx", package(process_task("Run", "touch", "made")))
        self.write("Load.dtsx", self.noting_package())
        as_ann["subsystem"] = "SSIS"
        load = "/FILE C:\\data\\Load.dtsx"
        self.assertIn("BULK OPERATIONS", self.run_step(load, 1, **as_ann))
        self.call("sql", "ALTER SERVER ROLE bulkadmin ADD MEMBER ann")
        self.run_step(load, **as_ann)
        for command in (
            "/FILE C:\\data\\Run.dtsx",
            "/FILE Load.dtsx",
            "/CommandFile Load.dtsx",
            f"{load} /ConfigFile Load.dtsx",
            f"{load} /VLog made",
        ):
            self.assertIn("Only an administrator", self.run_step(command, 1, **as_ann))
        self.assertEqual((self.seen(), list(self.folder.rglob("made"))), (["plain"], []))


MANIFEST = """<SSIS:Project xmlns:SSIS="www.microsoft.com/SqlServer/SSIS">
<SSIS:Packages><SSIS:Package SSIS:Name="Load.dtsx" SSIS:EntryPoint="1"/></SSIS:Packages>
</SSIS:Project>"""


class CommandTest(JobTest):
    def test_a_project_stays_registered_and_can_be_backfilled(self):
        self.write("shop/note.sql", "INSERT seen VALUES ('${DATE}')")
        self.write("shop/kontor.yml", "schedules:\n  leap: {cron: '0 4 29 2 *'}\n")
        self.stop()
        self.serve("--project", "shop")
        self.stop()
        self.serve()
        (job,) = self.records("job", "list")
        self.assertEqual((job["name"], job["schedule"]), ("shop", "0 4 29 2 *"))
        self.assertIn("-02-29 04:00:00", job["next_start"])
        self.run_job("--from", "2024-02-28", "--to", "2024-02-29", name="shop")
        self.assertEqual(self.seen(), ["2024-02-28", "2024-02-29"])
        self.call("job", "disable", "shop")
        self.assertIsNone(self.records("job", "list")[0]["next_start"])

    def test_a_login_has_only_its_own_jobs(self):
        self.add_login("ann")
        self.add_job("PRINT 'private'")
        self.run_job()
        self.write("shop/note.sql", "INSERT seen VALUES ('x')")
        self.assertIn("administrator", self.errors("job", "add", "shop", "--user", "ann"))
        self.call("job", "add", "shop", "--owner", "ann")
        self.assertEqual(
            [j["name"] for j in self.records("job", "list", "--user", "ann")], ["shop"]
        )
        for verb in ("start", "stop", "history", "log", "remove", "disable"):
            self.assertIn("does not exist", self.errors("job", verb, "job", "--user", "ann"))
        self.assertIn("permission", self.run_job("--user", "ann", name="shop", status=1))

    def test_a_login_cannot_take_the_name_of_another_project(self):
        self.add_login("ann")
        self.write("shop/note.sql", "PRINT 1")
        self.call("build", "shop")
        self.write("own/note.sql", "PRINT 2")
        self.write("own/kontor.yml", "name: shop")
        self.call("job", "add", "own", "--owner", "ann", "--name", "own")
        self.assertIn("in another folder", self.run_job(name="own", status=1))

    def test_history_outlives_the_server_and_is_in_a_backup(self):
        self.add_job("BEGIN TRAN; PRINT 'kept'; ROLLBACK")
        self.run_job()
        self.call("backup", "copy")
        self.stop()
        self.assertIn("not served", self.errors("job", "start", "job"))
        self.call("restore", "copy", "--warehouse", "restored")
        for warehouse in ("warehouse", "restored"):
            self.assertIn("kept", self.call("job", "log", "job", "--warehouse", warehouse)[0])
        self.assertEqual(self.statuses(), ["succeeded"])

    def test_check_reads_the_steps_and_starts_nothing(self):
        self.add_job("PRINT 1")
        step = {"job_name": "new", "step_name": "s"}
        script = procedure("sp_add_job", job_name="new") + procedure("sp_start_job", job_name="job")
        script += "USE msdb\n" + procedure("sp_add_jobstep", command="EXEC mine", **step)
        self.call("check", self.write("a.sql", script))
        script += procedure("sp_add_jobstep", command="PRINT 1\nGO\nSELECT NO_SUCH()", **step)
        script += procedure("sp_add_jobstep", subsystem="PowerShell", **step)
        found = "".join(self.call("check", self.write("b.sql", script), status=1))
        self.assertIn("NO_SUCH", found)
        self.assertIn("PowerShell", found)
        self.assertEqual(self.statuses(), [])


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls.append((self.path, body))
        self.send_response(500 if "broken" in self.path else 204)
        self.end_headers()

    def log_message(self, *_):
        pass


class NoticeTest(JobTest):
    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.mails.append((envelope.rcpt_tos, message["Subject"], message.get_content()))
        return "250 OK"

    def setUp(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.mails = []
        mail = Controller(self, "127.0.0.1", port, server_hostname="localhost")
        mail.start()
        self.addCleanup(mail.stop)
        hook = self.enterContext(HTTPServer(("127.0.0.1", 0), Hook))
        self.calls = hook.calls = []
        threading.Thread(target=hook.serve_forever, args=(0.02,)).start()
        self.addCleanup(hook.shutdown)
        self.hook = f"http://127.0.0.1:{hook.server_port}"
        self.options = ("--smtp", f"smtp://127.0.0.1:{port}", "--mail-from", "etl@example.test")
        self.options += ("--webhook", f"{self.hook}/all?token=t0ken")
        super().setUp()
        self.call("sql", procedure("sp_add_operator", name="ops", email_address="ops@example.test"))
        self.mailing = {"notify_level_email": 2, "notify_email_operator_name": "ops"}

    def test_a_failure_is_told_and_a_success_is_not(self):
        self.add_job("PRINT 1", "fine", self.mailing)
        self.run_job(name="fine")
        name = "夜\r\nBcc: x@example.test"
        self.add_job("THROW 50000, N'no \"rows\"', 1", name, self.mailing)
        self.run_job(name=name, status=1)
        ((path, body),) = eventually(lambda: self.calls)
        self.assertEqual((path, body["job"], body["status"]), ("/all?token=t0ken", name, "failed"))
        ((recipients, subject, text),) = self.mails
        self.assertEqual(recipients, ["ops@example.test"])
        self.assertIn("夜", subject)
        self.assertIn('no "rows"', text)

    def test_a_run_that_a_crash_cut_off_is_told_at_the_next_start(self):
        self.add_job(FOREVER, job=self.mailing)
        self.call("job", "start", "job")
        self.server.kill()
        self.server.wait()
        self.assertEqual(self.statuses(), ["interrupted"])
        self.serve(*self.options)
        self.assertEqual(eventually(lambda: self.calls)[0][1]["status"], "interrupted")
        self.assertEqual(self.mails[0][1], "The job 'job' was interrupted")

    def test_schedules_tell_whom_their_owner_may_reach(self):
        self.add_login("ann")
        for name, owner in (("ours", "sa"), ("broken", "sa"), ("hers", "ann")):
            targets = f"mail: [team@example.test], webhook: '{self.hook}/{name}/s3cret'"
            self.write(f"{name}/kontor.yml", f"schedules:\n  s: {{cron: '* * * * *', {targets}}}\n")
            self.write(f"{name}/fail.sql", "SELECT 1 / 0")
            self.call("job", "add", name, "--owner", owner)
        self.call("job", "list")
        self.stop()
        # As if the server had been down for a minute.
        with closing(sqlite3.connect(self.warehouse / "job-runs.sqlite")) as history, history:
            history.execute("UPDATE marks SET time = time - 600000000")
        self.serve(*self.options)

        def first_log(name):
            runs = self.records("job", "history", name)
            log = runs and self.call("job", "log", name, "--run", str(runs[-1]["run"]))[0]
            return log if "server's webhook has been told" in log else None

        logs = {name: eventually(partial(first_log, name)) for name in ("ours", "broken", "hers")}
        self.assertIn("status 500", logs["broken"])
        self.assertIn("who is no operator", logs["hers"])
        self.assertNotIn("s3cret", "".join(logs.values()))
        paths = {path for path, _ in self.calls}
        self.assertEqual(paths, {"/ours/s3cret", "/broken/s3cret", "/all?token=t0ken"})
        subjects = {subject for _, subject, _ in self.mails}
        self.assertEqual(subjects, {"The job 'ours' has failed", "The job 'broken' has failed"})

    def test_wrong_addresses_keep_the_server_from_starting(self):
        self.stop()
        ports = ("--tds-port", "0", "--pg-port", "0", "--http-port", "0")
        errors = self.errors("serve", *ports, "--webhook", "ftp://127.0.0.1/s3cret")
        self.assertIn("http://", errors)
        self.assertNotIn("s3cret", errors)
        self.assertIn("--mail-from", self.errors("serve", *ports, "--smtp", "smtp://127.0.0.1:1"))
