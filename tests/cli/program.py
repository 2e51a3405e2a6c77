"""Runs the program that the variable KONTOR names, on a scratch warehouse."""

import fcntl
import json
import os
import pty
import select
import struct
import subprocess
import tempfile
import termios
import time
import unittest
from decimal import Decimal
from pathlib import Path

PROGRAM = Path(os.environ["KONTOR"]).resolve()
# In seconds. It only keeps a broken program from hanging the tests.
PATIENCE = 120
# A sanitizer keeps records of its own beside all that the program allocates.
MEMORY_FACTOR = 5 if {"ASAN_OPTIONS", "TSAN_OPTIONS"} & os.environ.keys() else 1
FOREVER = "WHILE 1 = 1 WAITFOR DELAY '00:00:01'"


def numbers(digits):
    """A derived table of the numbers n below 10 ** digits."""
    one = "(VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9))"
    total = " + ".join(f"{10**i} * d{i}.d" for i in range(digits))
    tables = ", ".join(f"{one} AS d{i} (d)" for i in range(digits))
    return f"(SELECT {total} AS n FROM {tables}) AS numbers"


class Stream:
    """Text from a descriptor, read as far as a test expects it."""

    def __init__(self, descriptor):
        self.descriptor = descriptor
        self.unread = b""

    def until(self, text):
        deadline = time.monotonic() + PATIENCE
        while text.encode() not in self.unread:
            wait = max(0, deadline - time.monotonic())
            try:
                ready = wait and select.select([self.descriptor], [], [], wait)[0]
                block = os.read(self.descriptor, 65536) if ready else b""
            except OSError:
                block = b""
            if not block:
                raise AssertionError(f"expected {text!r} after {self.unread[-2000:]!r}")
            self.unread += block
        before, _, self.unread = self.unread.partition(text.encode())
        return before.decode()

    def type(self, keys):
        os.write(self.descriptor, keys.encode())


class ProgramTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="kontor-test-")))
        self.warehouse = self.folder / "warehouse"
        self.environment = {**os.environ, "HOME": str(self.folder), "TERM": "xterm"}
        self.environment.pop("KONTOR_WAREHOUSE", None)

    def write(self, name, text, encoding="utf-8"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        return path

    def start(self, *words, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(
            [PROGRAM, *words], cwd=self.folder, env=self.environment, **(pipes | options)
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status, text=None):
        """Checks the exit status, and returns standard output and standard error."""
        output, errors = ((got or b"").decode() for got in process.communicate(text, PATIENCE))
        self.assertEqual(process.returncode, status, errors)
        return output, errors

    def call(self, *words, status=0, text=None, **options):
        return self.finish(self.start(*words, **options), status, text)

    def errors(self, *words, status=1, **options):
        return self.call(*words, status=status, **options)[1]

    def records(self, *words):
        lines = self.call(*words, "--format", "jsonl")[0].split("\n")
        return [json.loads(line, parse_float=Decimal) for line in lines if line]

    def rows(self, sql, *words):
        return [tuple(record.values()) for record in self.records("sql", sql, *words)]

    def start_on_terminal(self, *words, **options):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 40, 200, 0, 0))
        process = self.start(
            *words,
            **(dict.fromkeys(("stdin", "stdout", "stderr"), theirs) | options),
            start_new_session=True,
            # So that the key Ctrl-C sends the signal.
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(theirs)
        return process, Stream(ours)
