"""Kills the program, or fills its disk, at seeded moments of all kinds of work.

Each time the warehouse must open with every acknowledged step, and with all or nothing of the one
that was running. KONTOR_INTERRUPTIONS and KONTOR_SEED choose a longer or another run.
"""

import os
import shutil
import signal
from collections import Counter
from random import Random

import work
from faults import MOUNT, SPARK, FaultTest

from builder import database  # isort: skip
from flows import Flow  # isort: skip

COUNT = int(os.environ.get("KONTOR_INTERRUPTIONS", "30"))
SEED = int(os.environ.get("KONTOR_SEED", "1"))
# About how many changes to files a round of each kind makes.
CHANGES = {"tsql": 110, "spark": 90, "package": 45, "backup": 90}


class Interruptions(FaultTest):
    def setUp(self):
        super().setUp()
        self.random, self.model = Random(SEED), work.first_model()
        for name, count in work.FILES.items():
            self.write(f"files/{name}.csv", "".join(f"{n},note {n}\n" for n in range(count)))
        self.call("sql", work.TSQL)
        self.call("sql", work.SPARK, *SPARK, *MOUNT)
        self.write("done.sql", "SELECT 'done' AS step")
        flow = Flow()
        for table, rows in zip(
            ("flowed", "credit"),
            flow.split(flow.query("SELECT n FROM seed", n="i8"), "#n > 1"),
            strict=True,
        ):
            flow.table(rows, table, "n")
        self.package = self.save(database(), flow.task())

    def survey(self, *words):
        return {name: (count, n) for name, count, n in self.rows(work.SURVEY, *MOUNT, *words)}

    # Each kind of round gives the exit status, the errors, and the models that may now be true.

    def scripts(self, dialect, fault):
        models, files = [self.model], []
        for index in range(5):
            step = self.random.choice(work.STEPS[dialect])(models[-1], self.random)
            models.append(models[-1] | step.changes)
            text = step.sql if dialect == "spark" else f"SET XACT_ABORT ON; {step.sql}"
            files += [self.write(f"{index}.sql", text), "done.sql"]
        with self.fault(fault):
            status, output, errors = self.attempt("run", *files, "--dialect", dialect)
        done = output.count("done")
        return status, errors, models[done : done + 2]

    def run_flow(self, fault):
        after = self.model | work.added(self.model, "flowed", 99, 5049)
        after |= work.added(self.model, "credit", 1, 1)
        with self.fault(fault):
            status, _, errors = self.attempt("run", self.package)
        return status, errors, [after] if status == 0 else [self.model, after]

    def back_up(self, fault):
        with self.fault(fault):
            status, _, errors = self.attempt("backup", "copy")
        if self.attempt("restore", "copy", "--warehouse", "restored")[0] == 0:
            self.assertEqual(self.survey("--warehouse", "restored"), work.surveyed(self.model))
        else:
            self.assertNotEqual(status, 0, "a backup that succeeded cannot be restored")
        for name in ("copy", "restored"):
            shutil.rmtree(self.folder / name, ignore_errors=True)
        return status, errors, [self.model]

    def interrupt(self, modes, count, check):
        met = Counter()
        for _ in range(10 * count):
            kind = self.random.choice(["tsql"] * 4 + ["spark"] * 3 + ["package", "backup"])
            fault = f"{self.random.choice(modes)}:{self.random.randint(1, CHANGES[kind])}"
            if kind in work.STEPS:
                status, errors, models = self.scripts(kind, fault)
            else:
                status, errors, models = (self.back_up if kind == "backup" else self.run_flow)(
                    fault
                )
            where = f"seed {SEED}, after {met.total()}, {kind}, {fault}: {errors}"
            if status != 0:
                check(status, errors, where)
                met[kind] += 1
            if status != 0 and self.random.random() < 0.2:
                with self.fault(f"{self.random.choice(modes)}:{self.random.randint(1, 12)}"):
                    met["recovery"] += self.attempt("sql", "SELECT 1")[0] != 0
            # What is reported as failed must not be there.
            models = models[:1] if status == 1 else models
            found = self.survey()
            self.assertIn(found, [work.surveyed(model) for model in models], where)
            self.assert_blocks_are_sound()
            self.model = next(model for model in models if work.surveyed(model) == found)
            if met.total() >= count:
                return print(f"{'/'.join(modes)}, seed {SEED}: {dict(met)}")
        self.fail(f"only {met} were interrupted")

    def test_kills(self):
        self.interrupt(
            ["kill"],
            COUNT,
            lambda status, _, where: self.assertEqual(status, -signal.SIGKILL, where),
        )

    def test_a_full_disk(self):
        def check(status, errors, where):
            self.assertEqual(status, 1, where)
            self.assertRegex(errors, "No space left on device|disk is full", where)

        self.interrupt(["full", "once"], COUNT // 2, check)
