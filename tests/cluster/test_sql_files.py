"""The files of tests/sql on the cluster. The embedded engine gives what they expect, so where a
record passes here, both agree. Any other must be in exceptions.txt.

With KONTOR_ALL_SQL_FILES set, all files run, and not only PART.
"""

import os
import re
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from clusters import ROOT, reach

SQL = ROOT / "tests/sql"
PART = ["writes/merge.test", "control/transactions.test", "loads/external_tables.test"]


def exceptions():
    """For each file, the starts of the records that may fail, each with its cause."""
    listed = {}
    for line in Path(__file__).with_name("exceptions.txt").read_text().splitlines():
        if line.startswith("["):
            records = listed[line[1:-1]] = {}
        elif line and not line.startswith("#"):
            start, cause = line.rsplit(" => ", 1)
            records[start] = cause
    return listed


def differs_only_in_unasked_order(description):
    found = re.fullmatch(r"(.*)\nexpected:\n(.*)\nactual:\n(.*)", description, re.DOTALL)
    return (
        found
        and not re.search(r"order\s+by", found[1], re.IGNORECASE)
        and sorted(found[2].split("\n")) == sorted(found[3].split("\n"))
    )


def failures(name):
    """Each as its line, the start of its record, and all of its description."""
    address, token = reach()
    done = subprocess.run(
        [os.environ["KONTOR_SQL_TESTS"], "--cluster", address, SQL / name],
        env=os.environ | token,
        stdout=subprocess.PIPE,
        check=True,
    )
    lines = (SQL / name).read_text().split("\n")
    found = []
    for failure in done.stdout.decode(errors="replace").split("\0")[:-1]:
        line, description = failure.split("\n", 1)
        record = "\n".join(lines[int(line) :]).split("\n\n")[0]
        if not differs_only_in_unasked_order(description):
            found.append((int(line), " ".join(record.split())[:70].rstrip(), description))
    return found


class SqlFiles(unittest.TestCase):
    def test_both_engines_agree(self):
        every = sorted(str(path.relative_to(SQL)) for path in SQL.rglob("*.test"))
        names = every if os.environ.get("KONTOR_ALL_SQL_FILES") else PART
        listed = exceptions()
        self.assertLessEqual(set(listed), set(every))
        reach()
        with ThreadPoolExecutor(2) as pool:
            for name, found in zip(names, pool.map(failures, names), strict=True):
                self.judge(name, found, listed.get(name, {}))

    def judge(self, name, found, allowed):
        for line, start, description in found:
            with self.subTest(f"{name}:{line}"):
                self.assertIn(start, allowed, description)
                cause = allowed[start]
                if cause.startswith("refused: "):
                    self.assertIn(cause.removeprefix("refused: "), description)
        for start in set(allowed) - {start for _, start, _ in found}:
            print(f"{name} no longer needs its exception for: {start}")
