"""Rows through the two protocols, beside PostgreSQL on the same machine with the same client."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import sales
from contest import TOOLCHAIN, Words, alternating, measure, timer_of

POSTGRES = TOOLCHAIN / "originals/bin"
FREEBCP = TOOLCHAIN / "clients/bin/freebcp"
PASSWORD = "Only for the benchmark"


class Served:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stderr
        self.process = process
        greeting = process.stderr.readline()
        self.tds_port, self.pg_port = re.findall(r"on port (\d+)", greeting)
        self.http_port = re.findall(r":(\d+)/", greeting)[0]

    def peak_megabytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) // 1000

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


@contextlib.contextmanager
def kontor(program: Path, warehouse: Path, *more: str) -> Iterator[Served]:
    os.environ.update(
        KONTOR_ADMIN_PASSWORD=PASSWORD, PGPASSWORD=PASSWORD, TDSVER="7.4", LC_ALL="C.UTF-8"
    )
    ports = ["--tds-port", "0", "--pg-port", "0", "--http-port", "0"]
    command: Words = [program, "serve", "--warehouse", warehouse, *ports, *more]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield Served(process)
        finally:
            process.terminate()


@contextlib.contextmanager
def postgres() -> Iterator[str]:
    """Gives its port."""
    os.environ["PGPASSWORD"] = PASSWORD
    # The server refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
        free.close()
        if user:
            shutil.chown(folder, user)
        secret = Path(folder, "password")
        secret.write_text(PASSWORD)

        def call(program: str, *words: str) -> None:
            command: Words = [POSTGRES / program, "-D", f"{folder}/data", *words]
            subprocess.run(command, check=True, capture_output=True, user=user, cwd=folder)

        call(
            "initdb",
            "-U",
            "sa",
            "--no-locale",
            "-E",
            "UTF8",
            "-A",
            "scram-sha-256",
            f"--pwfile={secret}",
        )
        options = (
            f"-k {folder} -p {port} -c listen_addresses=127.0.0.1 -c shared_buffers=2GB -c "
            "max_wal_size=8GB"
        )
        call("pg_ctl", "-l", f"{folder}/log", "-o", options, "-w", "start")
        try:
            yield port
        finally:
            call("pg_ctl", "-m", "immediate", "stop")


def psql(port: str, database: str, *commands: str) -> Words:
    server = (
        f"host=127.0.0.1 port={port} user=sa dbname={database} sslmode=disable gssencmode=disable"
    )
    words = [word for command in commands for word in ("-c", command)]
    return [
        POSTGRES / "psql",
        "-XqAt",
        "-v",
        "ON_ERROR_STOP=1",
        "-v",
        "FETCH_COUNT=10000",
        server,
        *words,
    ]


def load_commands(path: Path) -> tuple[str, ...]:
    columns = ", ".join(f"{c.name} {c.type.replace('nvarchar', 'varchar')}" for c in sales.COLUMNS)
    return (
        "DROP TABLE IF EXISTS sales",
        f"CREATE TABLE sales ({columns})",
        f"\\copy sales FROM '{path}' (FORMAT csv, DELIMITER '|')",
    )


def compare(
    program: Path, scratch: Path, path: Path, rows: int, runs: int, print_row: Callable[..., None]
) -> None:
    def show(title: str, ours: float, theirs: float, more: str = "") -> None:
        rates = (f"{time:.2f} s, {rows / time / 1e6:.2f} M rows/s" for time in (ours, theirs))
        print_row(title, *rates, f"{ours / theirs:.2f}", more)

    load = load_commands(path)
    warehouse = scratch / "served"
    print_row("Beside PostgreSQL", "Kontor", "PostgreSQL", "", "")
    with postgres() as port:
        with kontor(program, warehouse) as served:
            ours, theirs = alternating(
                runs,
                timer_of(psql(served.pg_port, "kontor", *load)),
                timer_of(psql(port, "postgres", *load)),
            )
            show(f"`\\copy` {rows:,} rows in", ours, theirs)
        measure(psql(port, "postgres", "VACUUM sales"))
        with kontor(program, warehouse, "--memory", "128MB") as served:
            for query in ("SELECT * FROM sales", "COPY sales TO STDOUT"):
                ours, theirs = alternating(
                    runs,
                    timer_of(psql(served.pg_port, "kontor", query)),
                    timer_of(psql(port, "postgres", query)),
                )
                show(f"`{query}` with psql", ours, theirs, f"peak RSS {served.peak_megabytes()} MB")
        with kontor(program, warehouse) as served:
            compare_bulk_loads(program, warehouse, served, path, runs, print_row)


def compare_bulk_loads(
    program: Path,
    warehouse: Path,
    served: Served,
    path: Path,
    runs: int,
    print_row: Callable[..., None],
) -> None:
    """freebcp is far slower than the server, so the server's own processor time is compared."""
    columns = ", ".join(f"{column.name} {column.type}" for column in sales.COLUMNS)
    sql: Words = [program, "--warehouse", warehouse, "sql"]
    login = ["-S", f"127.0.0.1:{served.tds_port}", "-U", "sa", "-P", PASSWORD]
    commands: list[Words] = [
        [FREEBCP, "bulk_rows", "in", path, *login, "-c", "-t", "|", "-b", "100000000"],
        [*sql, f"SET NOCOUNT ON; BULK INSERT bulk_rows FROM '{path}' WITH (FIELDTERMINATOR = '|')"],
    ]

    def used_by(command: Words) -> float:
        measure([*sql, f"DROP TABLE IF EXISTS bulk_rows; CREATE TABLE bulk_rows ({columns})"])
        before = served.cpu_seconds()
        measure(command)
        return served.cpu_seconds() - before

    sent, read = alternating(runs, *(partial(used_by, command) for command in commands))
    print_row(
        "The server's processor time for the same rows from freebcp against `BULK "
        f"INSERT`: {sent:.1f} s against {read:.1f}",
        "",
        "",
        f"{sent / read:.2f}",
        "",
    )
