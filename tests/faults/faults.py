"""Runs the program with the library that the variable KONTOR_FAULTS names; see library.cpp."""

import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

for sibling in ("cli", "packages"):
    sys.path.append(str(Path(__file__).parent.parent / sibling))
from builder import PackageTest  # noqa: E402
from program import PATIENCE, PROGRAM, Stream, numbers  # noqa: E402, F401

LIBRARY = Path(os.environ["KONTOR_FAULTS"]).resolve()
MOUNT = ("--mount", "https://files.example=files")
SPARK = ("--dialect", "spark")


class FaultTest(PackageTest):
    def setUp(self):
        super().setUp()
        (self.folder / "files").mkdir()

    @contextlib.contextmanager
    def fault(self, fault, file=""):
        """For the processes that start meanwhile."""
        before = self.environment
        self.environment = before | {
            "LD_PRELOAD": str(LIBRARY),
            "KONTOR_FAULT": fault,
            "KONTOR_FAULT_FILE": file,
            "ASAN_OPTIONS": before.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        }
        try:
            yield
        finally:
            self.environment = before

    def assert_blocks_are_sound(self):
        """A block that is both used and free does no harm until a later write takes it."""
        copy = shutil.copy(self.warehouse / "data.duckdb", self.folder / "checked.duckdb")
        sql = ("SET debug_verify_blocks = true", "CREATE TABLE new (a int)", "CHECKPOINT")
        subprocess.run([PROGRAM.with_name("duckdb_peer"), copy, *sql], check=True)

    def attempt(self, *words):
        """The exit status, standard output and standard error."""
        process = self.start(*words, *MOUNT)
        output, errors = process.communicate(timeout=PATIENCE)
        return process.returncode, output.decode(), errors.decode()
