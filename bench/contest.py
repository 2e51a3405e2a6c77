"""Times Kontor against plain DuckDB as whole processes, and checks that both stored the same."""

import hashlib
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

Words = Sequence[str | Path]
# Does a piece of work, and returns its seconds.
Timer = Callable[[], float]
TOOLCHAIN = Path(__file__).resolve().parent.parent / ".toolchain"


class Usage(NamedTuple):
    seconds: float
    peak_bytes: int


class Contents(NamedTuple):
    rows: int
    # Of every value of every row, in stored order.
    digest: str


@dataclass(frozen=True)
class Work:
    """The arguments of one side's program. `prepare` is not timed."""

    timed: Words
    prepare: Words | None = None


@dataclass(frozen=True)
class Contest:
    kontor: Work
    peer: Work
    # Both sides must end with the same rows in this table, and with this many.
    table: str
    rows: int


def measure(command: Words) -> Usage:
    with tempfile.TemporaryFile("w+") as said:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=said
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            said.seek(0)
            raise SystemExit(f"{said.read()}{command[0]} exited with {process.returncode}")
    return Usage(seconds, usage.ru_maxrss * 1024)


def timer_of(command: Words) -> Timer:
    return lambda: measure(command).seconds


def alternating(runs: int, *timers: Timer) -> list[float]:
    """The median seconds of each, from runs in which they take turns."""
    rounds = [[timer() for timer in timers] for _ in range(runs)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def contents_of_csv(command: Words) -> Contents:
    digest, lines = hashlib.sha256(), 0
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        while block := process.stdout.read(1 << 20):
            digest.update(block.replace(b"\r", b""))
            lines += block.count(b"\n")
    if process.returncode != 0:
        raise SystemExit(f"{command[0]} exited with {process.returncode}")
    return Contents(lines - 1, digest.hexdigest())


class Side:
    """One program and the folder that it stores in."""

    def __init__(self, program: Path, folder: Path) -> None:
        self.program = program
        self.folder = folder
        self.prepared = folder.with_suffix(".prepared")

    def command(self, words: Words) -> Words:
        raise NotImplementedError

    def contents(self, table: str) -> Contents:
        raise NotImplementedError

    def prepare(self, work: Work) -> None:
        for folder in (self.folder, self.prepared):
            shutil.rmtree(folder, ignore_errors=True)
        self.folder.mkdir(mode=0o700)
        if work.prepare is not None:
            measure(self.command(work.prepare))
        self.folder.rename(self.prepared)

    def run(self, words: Words) -> Usage:
        """On a fresh copy of what was prepared."""
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(self.prepared, self.folder)
        # Otherwise the program's first commit would pay for writing the copy.
        os.sync()
        return measure(self.command(words))


class Kontor(Side):
    def command(self, words: Words) -> Words:
        return [self.program, *words, "--warehouse", self.folder]

    def contents(self, table: str) -> Contents:
        query = f"SET NOCOUNT ON; SELECT * FROM {table}"
        return contents_of_csv(self.command(["sql", query, "--format", "csv"]))


class Peer(Side):
    def command(self, words: Words) -> Words:
        return [self.program, self.folder / "data.duckdb", *words]

    def contents(self, table: str) -> Contents:
        return contents_of_csv(self.command([f"COPY (FROM {table}) TO '/dev/stdout' (FORMAT csv)"]))


class Referee:
    def __init__(self, programs: Path, scratch: Path, runs: int) -> None:
        self.kontor = Kontor(programs / "kontor", scratch / "kontor")
        self.peer = Peer(programs / "duckdb_peer", scratch / "peer")
        self.runs = runs

    def medians(self, contest: Contest, *others: Timer) -> list[float]:
        """The seconds of Kontor, DuckDB and the others, from runs that alternate."""
        self.kontor.prepare(contest.kontor)
        self.peer.prepare(contest.peer)
        medians = alternating(
            self.runs,
            lambda: self.kontor.run(contest.kontor.timed).seconds,
            lambda: self.peer.run(contest.peer.timed).seconds,
            *others,
        )
        self.verify(contest)
        return medians

    def verify(self, contest: Contest) -> None:
        """Compares what the last run of each side left."""
        ours, theirs = self.kontor.contents(contest.table), self.peer.contents(contest.table)
        if ours != theirs or ours.rows != contest.rows:
            raise SystemExit(
                f"Expected {contest.rows} equal rows. Kontor: {ours}; DuckDB: {theirs}"
            )
