"""Files that would take all memory or time are refused, within a bound on memory."""

import gzip
import os
import random

from program import MEMORY_FACTOR, ProgramTest
from workbook import workbook

MEGABYTE = 1 << 20
MOST_MEMORY = 700 * MEGABYTE * MEMORY_FACTOR


class Limits(ProgramTest):
    def assert_refused(self, name, content, words, options):
        path = self.write(name, content)
        copy = f"CREATE TABLE #t (a nvarchar(max), b int); COPY INTO #t FROM '{name}' {options}"
        for call in (["import", path], ["sql", copy]):
            process = self.start(*call, "--memory", "200MB")
            errors = process.stderr.read().decode()
            _, status, usage = os.wait4(process.pid, 0)
            self.assertEqual(os.waitstatus_to_exitcode(status), 1, errors)
            self.assertIn(name, errors)
            self.assertIn(words, errors)
            self.assertLess(usage.ru_maxrss * 1024, MOST_MEMORY)

    def test_gzip(self):
        # A gzip file may have any number of members. Each of these files holds 10 GB.
        for name, piece, words in (
            ("a", b"x", "longer than"),
            ("b", b"x" * 998 + b",1\n", "expands"),
        ):
            member = gzip.compress(piece * (10 * MEGABYTE // len(piece)))
            self.assert_refused(f"{name}.csv.gz", member * 1000, words, "")

    def test_open_quote(self):
        text = '"' + random.Random(1).randbytes(17 * MEGABYTE).hex()
        self.assert_refused("a.csv", text, "longer than", "")

    def test_workbook(self):
        options = "WITH (FILE_TYPE = 'XLSX')"
        rows = "<row>" + " " * 1000 + "</row>"
        for sheet, words in (
            ("<w><row><c><v>" + "1" * 40 * MEGABYTE, "longer than"),
            ("<w>" + rows * 140_000, "expands"),
            ("<w>" * 100, "nested"),
            ('<!DOCTYPE w [<!ENTITY a "a">]><w/>', "document type"),
        ):
            self.assert_refused("a.xlsx", workbook({"S": sheet}), words, options)
