"""Serves a scratch warehouse with the program that the variable KONTOR names."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import psycopg
import pymssql
import pyodbc

sys.path.append(str(Path(__file__).parent.parent / "cli"))
from program import FOREVER, MEMORY_FACTOR, PATIENCE, ProgramTest, Stream  # noqa: E402, F401

CLIENTS = Path(sys.prefix)
TOOLCHAIN = CLIENTS.parent
PASSWORD = "Tëst pass 1!"
ODBC_DRIVER = CLIENTS / "lib/libtdsodbc.so"
pyodbc.pooling = False


def eventually(condition):
    """Waits for the function to give something true, and returns that."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.02)
    return result


def fetch(connection, sql, *parameters):
    """The rows of the last result, as tuples."""
    cursor = connection.cursor()
    cursor.execute(sql, *([parameters] if parameters else []))
    rows = None
    while True:
        if cursor.description:
            rows = [tuple(row) for row in cursor.fetchall()]
        if not cursor.nextset():
            return rows


def scalar(connection, sql, *parameters):
    return fetch(connection, sql, *parameters)[0][0]


class ServerTest(ProgramTest):
    """Each test has a server of its own, with C:\\data mounted."""

    options = ()

    def setUp(self):
        super().setUp()
        self.environment |= {"KONTOR_ADMIN_PASSWORD": PASSWORD, "TZ": "UTC", "LANG": "C.UTF-8"}
        (self.folder / "data").mkdir()
        self.serve(*self.options)

    def serve(self, *words):
        ports = (
            "--tds-port",
            "0",
            "--pg-port",
            "0",
            "--http-port",
            "0",
            "--mount",
            "C:\\data=data",
        )
        reading, writing = os.pipe()
        self.addCleanup(os.close, reading)
        # Nothing reads the log after its first lines, and a full pipe must not hold the server up.
        os.set_blocking(writing, False)
        self.server = self.start("serve", *ports, *words, stderr=writing)
        os.close(writing)
        self.log = Stream(reading)
        self.greeting = self.log.until("The certificate is")
        self.tds_port, self.pg_port = map(int, re.findall(r"on port (\d+)", self.greeting))

    def stop(self):
        self.server.send_signal(signal.SIGTERM)
        self.finish(self.server, 0)

    def closing(self, connection):
        def close():
            with contextlib.suppress(pyodbc.Error):
                connection.close()

        self.addCleanup(close)
        return connection

    def odbc_string(self, user="sa", password=PASSWORD, **more):
        settings = {
            "DRIVER": ODBC_DRIVER,
            "SERVER": "127.0.0.1",
            "PORT": self.tds_port,
            "UID": user,
            "PWD": f"{{{password}}}",
            "TDS_Version": "7.4",
            "ClientCharset": "UTF-8",
        }
        return ";".join(f"{name}={value}" for name, value in (settings | more).items())

    def odbc(self, user="sa", password=PASSWORD, autocommit=True, **more):
        text = self.odbc_string(user, password, **more)
        return self.closing(pyodbc.connect(text, autocommit=autocommit))

    def mssql(self, user="sa", password=PASSWORD, **more):
        settings = {"port": self.tds_port, "autocommit": True, "tds_version": "7.4"} | more
        return self.closing(pymssql.connect("127.0.0.1", user, password, **settings))

    def postgres(self, user="sa", password=PASSWORD, **more):
        settings = {"host": "127.0.0.1", "port": self.pg_port, "autocommit": True} | more
        return self.closing(
            psycopg.connect(user=user, password=password, gssencmode="disable", **settings)
        )

    def add_login(self, name, *grants):
        made = f"CREATE LOGIN {name} WITH PASSWORD = N'{PASSWORD}'; CREATE USER {name}"
        self.call("sql", "; ".join((made, *grants)))

    def start_client(self, *words):
        process = subprocess.Popen(
            words, cwd=self.folder, env=self.environment, stdout=subprocess.PIPE
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def run_client(self, *words, status=0, text=None, **variables):
        """Returns what another program prints."""
        done = subprocess.run(
            words,
            cwd=self.folder,
            env=self.environment | variables,
            input=text,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=PATIENCE,
        )
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout

    def sqlcmd_words(self, user="sa"):
        server = f"tcp:127.0.0.1,{self.tds_port}"
        return [CLIENTS / "bin/sqlcmd", "-S", server, "-U", user, "-P", PASSWORD, "-b", "-W"]

    def psql(self, *words, user="sa", connection="", **options):
        server = f"host=127.0.0.1 port={self.pg_port} user={user} gssencmode=disable {connection}"
        program = (TOOLCHAIN / "originals/bin/psql", "-X", "-v", "ON_ERROR_STOP=1", server)
        return self.run_client(*program, *words, PGPASSWORD=PASSWORD, **options)
