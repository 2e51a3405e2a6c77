"""A base class for tests of `kontor build` on the folder `etl`."""

import sys
import textwrap
from pathlib import Path

sys.path += [str(Path(__file__).parent.parent / name) for name in ("cli", "packages")]
from program import ProgramTest  # noqa: E402

DAY, NEXT = "2024-02-29", "2024-03-01"


class ProjectTest(ProgramTest):
    def put(self, name, text):
        return self.write(f"etl/{name}", textwrap.dedent(text))

    def tasks(self, **texts):
        for name, text in texts.items():
            self.put(f"{name}.sql", text)

    def settings(self, text):
        self.put("kontor.yml", text)

    def sql(self, text, *words):
        self.call("sql", text, *words)

    def column(self, sql):
        return [row[0] for row in self.rows(sql)]

    def build(self, *words, date=DAY, status=0):
        dates = ("--date", date) if date else ()
        return self.errors("build", "etl", *dates, *words, status=status)

    def ran(self, *words, **options):
        """The tasks that have run, in the order of their ending."""
        lines = self.build(*words, **options).splitlines()
        return [line.split(": ")[0].split()[-1] for line in lines if ": Done in " in line]

    def plan(self, *words, date=DAY):
        return {
            row["task"]: row
            for row in self.records("build", "etl", "--date", date, "--plan", *words)
        }

    def upstream(self, *words):
        return {task: row["after"] for task, row in self.plan(*words).items()}
