"""Formats, projects, parameters, configurations, logs, the history and dtexec. Expected values are
model-labelled, from Microsoft's documentation."""

import re
import zipfile
from xml.etree import ElementTree

from builder import (
    after,
    connection,
    database,
    expression,
    guid,
    named,
    package,
    parameter,
    sql_task,
    task,
    variable,
    xml,
)
from program import Stream
from steps import TracedTest, call, fail, note

VALUE = "\\Package.Variables[User::v].Properties[Value]"
SHOW = (variable("v", "saved"), note("show", value="@v"))


def properties(prefix, **values):
    return [xml(f"{prefix}:Property", str(value), Name=name) for name, value in values.items()]


def project_parameters(**values):
    """None makes one that is encrypted."""
    each = (
        xml(
            "SSIS:Parameter",
            xml(
                "SSIS:Properties",
                *properties(
                    "SSIS", Value=value or "AQAAANCM", DataType=18, Sensitive=int(not value)
                ),
            ),
            Name=name,
        )
        for name, value in values.items()
    )
    return xml("SSIS:Parameters", *each)


def manifest(packages, connections):
    listed = (xml("SSIS:Package", Name=name, EntryPoint=entry) for name, entry in packages.items())
    managers = (xml("SSIS:ConnectionManager", Name=name) for name in connections)
    return xml(
        "SSIS:Project", xml("SSIS:Packages", *listed), xml("SSIS:ConnectionManagers", *managers)
    )


def configuration(kind, place, path=VALUE):
    return named(
        "Configuration",
        f"of kind {kind}",
        ConfigurationType=kind,
        ConfigurationString=place,
        ConfigurationVariable=path,
    )


def configuration_file(value, path=VALUE):
    return xml("DTSConfiguration", xml("Configuration", xml("ConfiguredValue", value), Path=path))


class Formats(TracedTest):
    def test_the_older_formats(self):
        def old(tag, name, *inside, **values):
            own = properties("DTS", ObjectName=name, DTSID=guid(name), **values)
            return f"<DTS:{tag}>{''.join((*own, *inside))}</DTS:{tag}>"

        def step(name, disabled):
            data = xml(
                "SqlTaskData",
                Connection=guid("W"),
                SqlStatementSource=f"INSERT trace (what) VALUES ('{name}')",
            )
            kind = "Microsoft.SqlServer.Dts.Tasks.ExecuteSQLTask.ExecuteSQLTask, Version=9.0"
            return old(
                "Executable",
                name,
                xml("DTS:ObjectData", data),
                CreationName=kind,
                Disabled=disabled,
            )

        string = properties(
            "DTS", ConnectionString="Data Source=.;Initial Catalog=kontor;Provider=SQLNCLI.1"
        )
        manager = old(
            "ConnectionManager",
            "W",
            xml("DTS:ObjectData", xml("DTS:ConnectionManager", *string)),
            CreationName="OLEDB",
        )
        ends = (
            xml("DTS:Executable", IDREF=guid(name), IsFrom=flag)
            for name, flag in (("a", 0), ("b", -1))
        )
        link = old("PrecedenceConstraint", "link", *ends, Value=0, EvalOp=2, LogicalAnd=-1)
        for version in (2, 3):
            text = old(
                "Executable",
                "Old",
                manager,
                step("a", 0),
                step("b", 0),
                step("c", -1),
                link,
                PackageFormatVersion=version,
            )
            self.call("run", self.write("old.dtsx", text, "utf-16"))
            self.assertEqual(self.trace(), ["b", "a"])

    def test_what_is_no_package(self):
        for name, text, said in (
            ("a.dtsx", "<EncryptedData/>", "wholly encrypted"),
            ("a.dtsx", "<a", "not XML"),
            ("a.dtsx", "<a/>", "no package"),
            ("a.dtsx", "<a>" * 300 + "</a>" * 300, "nested"),
            ("a.ispac", "PK", "damaged"),
        ):
            self.assertIn(said, self.errors("run", self.write(name, text)))
            self.assertIn(said, self.call("check", name, status=1)[0])

    def test_check_has_a_line_for_each_file(self):
        self.save(note("a"), name="Good")
        self.save(sql_task("b", "SELECT FROM"), task("c", "Microsoft.XMLTask", ""), name="Bad")
        output = self.call("check", "project", "--format", "jsonl", status=1)[0]
        bad, good = output.splitlines()
        self.assertRegex(bad, r'"file":"project/Bad.dtsx","supported":false.*syntax error.*XMLTask')
        self.assertIn('"supported":true', good)


class Projects(TracedTest):
    def files(self):
        both = note("a", value="@[$Project::Shared] + @[$Package::Own]")
        return {
            "Main one.dtsx": package(
                parameter("Own", "o"), both, call("c", "Child.dtsx"), after("a", "c")
            ),
            "Child.dtsx": package(note("b", value="@[$Project::Shared]"), name="Child"),
            "W.conmgr": database(),
            "Project.params": project_parameters(Shared="s", Secret=None),
        }

    def test_a_folder_and_an_archive(self):
        listed = manifest({"Main one.dtsx": 1, "Child.dtsx": 0}, ["W.conmgr"])
        with zipfile.ZipFile(self.folder / "p.ispac", "w") as archive:
            archive.writestr("@Project.manifest", listed)
            for name, text in self.files().items():
                archive.writestr(name.replace(" ", "%20"), text)
                self.write(f"p/{name}", text)
        self.write(
            "p/p.dtproj",
            xml("Project", xml("DeploymentModelSpecificContent", xml("Manifest", listed))),
        )
        self.write("p/Stale.conmgr", "<")
        for file in ("p/Main one.dtsx", "p.ispac", "p/p.dtproj"):
            self.call("run", file)
            self.call("run", file, "--set", "Shared=S", "--set", "$Package::Own=O")
            self.assertEqual(self.trace(), ["so", "s", "SO", "S"])
            self.call("check", file)
        self.call("run", "p.ispac", "--package", "child")
        self.call(
            "dtexec",
            "/Proj",
            "p.ispac",
            "/Pack",
            "Child.dtsx",
            "/Set",
            "\\Package.Variables[$Project::Shared];d",
        )
        self.assertEqual(self.trace(), ["s", "d"])

    def test_a_package_without_its_project(self):
        lost = note("a", on="Lost")
        self.assertEqual(self.problems(lost), "")
        self.assertIn(".conmgr", self.run_package(note("first"), lost, status=1))
        words = ("--connection", guid("Lost") + "=kontor")
        self.assertEqual(self.traced(lost, words=words), ["a"])
        listed = xml("Manifest", manifest({"Package.dtsx": 1}, []))
        self.write(
            "project/p.dtproj", xml("Project", xml("DeploymentModelSpecificContent", listed))
        )
        self.assertIn("no connection manager", self.problems(lost))

    def test_names_must_be_known(self):
        self.assertEqual(self.traced(*SHOW, words=("--set", "User::v=given")), ["given"])
        for option in ("--set", "--connection"):
            self.assertIn(
                "nothing named 'w'", self.run_package(*SHOW, words=(option, "w=1"), status=1)
            )
        self.assertEqual(self.trace(), [])

    def test_a_secret_is_asked_for_when_needed_and_never_shown(self):
        self.write("project/Project.params", project_parameters(Secret=None))
        login = connection(
            "Login",
            "OLEDB",
            "Data Source=.;Initial Catalog=kontor;Provider=SQLOLEDB",
            expressions=[expression("Password", "@[$Project::Secret]")],
        )
        self.assertEqual(self.traced(login, note("a", on="Login")), ["a"])
        tells = sql_task(
            "b", "", expression("SqlStatementSource", '"SELECT * FROM " + @[$Project::Secret]')
        )
        self.assertEqual(self.problems(tells), "")
        self.assertIn("--set '$Project::Secret=VALUE'", self.run_package(tells, status=1))
        errors = self.run_package(tells, words=("--set", "Secret=sesame"), status=1)
        self.assertIn("'***'", errors)
        self.assertNotIn(
            "sesame", errors + str(self.rows("SELECT message FROM sys.package_messages"))
        )


class Configurations(TracedTest):
    def configured(self, *configurations, **options):
        return self.traced(*SHOW, *configurations, EnableConfig=True, **options)

    def test_each_kind(self):
        self.write("data/a.dtsConfig", configuration_file("file"))
        self.write(
            "r.reg",
            '[HKEY_CURRENT_USER\\Etl]\r\n"Value"="C:\\\\key"\r\n[HKEY_CURRENT_USER\\B]\r\n"Value"="no"',
            "utf-16",
        )
        self.call(
            "sql",
            f"""CREATE TABLE [SSIS Configurations] (ConfigurationFilter nvarchar(255),
                ConfiguredValue nvarchar(255), PackagePath nvarchar(255))
            INSERT [SSIS Configurations] VALUES ('f', 'table', '{VALUE}'), ('g', 'no', '{VALUE}')
            """,
        )
        table = '"Warehouse";"[dbo].[SSIS Configurations]";"f";'
        self.environment |= {
            "V": "environment",
            "F": "C:\\data\\a.dtsConfig",
            "K": "etl",
            "T": table,
        }
        for kind, place, wanted in (
            (1, "C:\\data\\A.dtsconfig", "file"),
            (2, "V", "environment"),
            (3, "Etl", "C:\\key"),
            (5, "F", "file"),
            (6, "K", "C:\\key"),
            (7, table, "table"),
            (8, "T", "table"),
        ):
            self.assertEqual(
                self.configured(configuration(kind, place), words=("--registry", "r.reg")), [wanted]
            )
        self.assertEqual(self.traced(*SHOW, configuration(2, "V")), ["saved"])

    def test_a_missing_one_is_a_warning(self):
        errors = self.run_package(*SHOW, configuration(1, "Z:\\a.dtsConfig"), EnableConfig=True)
        self.assertRegex(errors, "warning: .*not applied.*--mount")
        self.assertEqual(self.trace(), ["saved"])
        self.call("dtexec", "/F", "project/Package.dtsx", "/WarnAsError", status=1)

    def test_the_parents_variable_comes_last(self):
        self.environment["V"] = "environment"
        self.save(
            *SHOW,
            configuration(0, "User::mine"),
            configuration(2, "V"),
            name="Child",
            EnableConfig=True,
        )
        self.assertEqual(
            self.traced(variable("mine", "parent"), call("c", "Child.dtsx")), ["parent"]
        )

    def test_the_order(self):
        self.write("data/a", configuration_file("own"))
        self.write("data/b", configuration_file("moved"))
        self.write("given", configuration_file("given"))
        file = self.save(*SHOW, configuration(1, "C:\\data\\a"), EnableConfig=True)
        self.call("dtexec", "/F", file, "/Set", f"{VALUE};set", *self.mount)
        self.call(
            "dtexec",
            "/F",
            file,
            "/Set",
            "\\Package.Configurations[of kind 1].ConfigurationString;C:\\data\\b",
            *self.mount,
        )
        self.call("run", file, "--set", "v=wins", *self.mount)
        file = self.save(*SHOW)
        self.call("dtexec", "/F", file, "/Set", f"{VALUE};set", "/Conf", "given")
        self.call(
            "dtexec", "/F", file, "/Conf", "given", "-SET", '\\package.variables[v].Value;"a;b"'
        )
        self.assertEqual(self.trace(), ["own", "moved", "wins", "given", "a;b"])


def logging(kind, target, *events):
    chosen = ",".join(f"{len(each)},{each}" for each in events)
    return (
        named(
            "LogProvider", "Log", CreationName=f"Microsoft.LogProvider{kind}", ConfigString=target
        ),
        xml(
            "DTS:LoggingOptions",
            *properties("DTS", EventFilter=f"{len(events)},{chosen}"),
            xml("DTS:SelectedLogProviders", xml("DTS:SelectedLogProvider", InstanceID=guid("Log"))),
            LoggingMode=1,
            FilterKind=0,
        ),
    )


class Logs(TracedTest):
    FILE = connection("File", "FILE", "C:\\data\\log")
    WANTED = (
        ("PackageStart", "Package"),
        ("OnError", "b"),
        ("OnError", "Package"),
        ("PackageEnd", "Package"),
    )

    def twice(self, kind, target):
        silent = fail("c", xml("DTS:LoggingOptions", LoggingMode=2), Disabled=True)
        for _ in range(2):
            self.run_package(
                self.FILE,
                note("a"),
                fail("b"),
                silent,
                *logging(kind, target, "OnError"),
                TransactionOption=2,
                status=1,
            )

    def test_text(self):
        self.twice("TextFile", "File")
        text = (self.data / "log").read_text("utf-16")
        self.assertTrue(text.startswith("#Fields: event,computer,operator,source,sourceid,"))
        self.assertEqual(
            tuple(re.findall(r"^(\w+),[^,]*,sa,(\w+),\{", text, re.MULTILINE)), self.WANTED * 2
        )

    def test_xml(self):
        self.twice("XMLFile", "File")
        entries = ElementTree.parse(self.data / "log").getroot()
        self.assertEqual(
            tuple((each.findtext("event"), each.findtext("source")) for each in entries),
            self.WANTED * 2,
        )

    def test_a_table_outlives_the_rollback(self):
        self.twice("SQLServer", "Warehouse")
        self.assertEqual(
            tuple(self.rows("SELECT event, source FROM sysssislog ORDER BY id")), self.WANTED * 2
        )
        self.assertEqual(self.trace(), [])

    def test_the_history(self):
        self.run_package(note("a"), fail("b"), TransactionOption=2, status=1)
        runs = "SELECT run_id, package, login_name, status FROM sys.package_runs"
        runs += " WHERE start_time <= end_time"
        self.assertEqual(self.rows(runs), [(1, "Package.dtsx", "sa", "failed")])
        steps = [("Package", "failed"), ("Package\\a", "succeeded"), ("Package\\b", "failed")]
        self.assertEqual(
            self.rows("SELECT path, status FROM sys.package_steps ORDER BY step_id"), steps
        )
        errors = "SELECT step_id, number, message FROM sys.package_messages WHERE event = 'OnError'"
        self.assertEqual(self.rows(errors), [(3, 50000, "b has failed")])
        self.call(
            "sql", "CREATE LOGIN ann WITH PASSWORD = 'Long enough 1'; CREATE USER ann FOR LOGIN ann"
        )
        self.assertEqual(self.rows(runs, "--user", "ann"), [])
        self.call("backup", "copy")
        self.call("restore", "copy", "--warehouse", "restored")
        self.assertEqual(len(self.rows(runs, "--warehouse", "restored")), 1)


class Dtexec(TracedTest):
    def test_exit_codes(self):
        good, bad = self.save(note("a"), name="Good"), self.save(fail("b"), name="Bad")
        self.assertIn("DTSER_SUCCESS (0)", self.call("--threads", "1", "dtexec", "/FILE", good)[0])
        self.assertIn("b has failed", self.call("dtexec", "-f", bad, status=1)[0])
        self.assertNotIn("b has failed", self.call("dtexec", "/F", bad, "/Rep", "N", status=1)[0])
        self.call("dtexec", "/F", "none.dtsx", status=4)
        self.call("dtexec", "/F", self.write("a.dtsx", "<"), status=5)
        for words in (
            (),
            ("/F",),
            ("/SQL", "a"),
            ("/F", good, "/Nonsense"),
            ("/F", good, "/Set", "\\Package\\none.Disable;1"),
        ):
            self.call("dtexec", *words, status=6)
        self.call("dtexec", "/F", good, "/VerifyP", guid("Bad"), status=1)
        self.call("dtexec", "/F", good, "/VerifyP", guid("Good"), "/Validate")
        self.assertEqual(self.trace(), ["a"])

    def test_command_files_connections_and_loggers(self):
        self.call("sql", "CREATE DATABASE other")
        self.save(sql_task("a", "INSERT kontor.dbo.trace (what) SELECT DB_NAME()"), fail("b"))
        self.write(
            "words",
            '/F project/Package.dtsx /X86\r\n/Conn Warehouse;"Data Source=.;Initial Catalog=other"',
        )
        self.call(
            "dtexec",
            "/Com",
            "words",
            "/Set",
            "\\Package\\b.Disable;True",
            "/L",
            "DTS.LogProviderTextFile;out.log",
        )
        self.assertEqual(self.trace(), ["other"])
        self.assertIn("OnPostExecute", (self.folder / "out.log").read_text("utf-16"))

    def test_through_a_server(self):
        self.environment["KONTOR_ADMIN_PASSWORD"] = "Long enough 1"
        server = self.start("serve", "--tds-port", "0", "--pg-port", "0", "--http-port", "0")
        Stream(server.stderr.fileno()).until("127.0.0.1")
        self.environment["V"] = "the client's"
        self.save(*SHOW, configuration(2, "V"), EnableConfig=True)
        self.assertIn("show: succeeded", self.errors("run", "project/Package.dtsx", status=0))
        self.call("dtexec", "/F", "none.dtsx", status=4)
        self.assertEqual(self.trace(), ["the client's"])
        self.assertIsNone(server.poll())
