"""Warehouses that earlier releases have made must open, whole.

Each folder of tests/stored has one, which is never made again. Its make.*.sql filled it, and
a killed process left the table `logged` in its log. A new kind of object calls for a new folder.
"""

import json
import shutil
import tarfile
from decimal import Decimal
from pathlib import Path

from program import ProgramTest

STORED = sorted((Path(__file__).parent.parent / "stored").iterdir())


class Stored(ProgramTest):
    def test_each_gives_its_answers(self):
        self.assertTrue(STORED)
        self.environment["TZ"] = "UTC"
        self.write("files/words.txt", "n|word\n1|one\n")
        for folder in STORED:
            with self.subTest(folder.name), tarfile.open(folder / "warehouse.tar.xz") as archive:
                shutil.rmtree(self.warehouse, ignore_errors=True)
                archive.extractall(self.warehouse, filter="data")
                found = self.records(
                    "run", folder / "check.sql", "--mount", "https://files.example=files"
                )
                lines = (folder / "expected.jsonl").read_text().splitlines()
                self.assertEqual(found, [json.loads(line, parse_float=Decimal) for line in lines])

    def test_one_from_before_msdb_gets_it(self):
        with tarfile.open(STORED[0] / "warehouse.tar.xz") as archive:
            archive.extractall(self.warehouse, filter="data")
        self.call("sql", "EXEC msdb.dbo.sp_add_job 'new'")
        self.assertEqual(self.rows("SELECT name, DB_ID('msdb') FROM msdb..sysjobs"), [("new", 4)])
