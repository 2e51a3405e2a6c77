"""Puts the same expressions to the embedded engine and to the cluster, over the same rows."""

import json
import math
import os
import random
import subprocess
import unittest

from clusters import reach

EVERYTHING = bool(os.environ.get("KONTOR_ALL_SQL_FILES"))
# Expressions in one query, and the share of them that is tried unless EVERYTHING is set.
BATCH = 12
SHARE = 0.08


class Engine:
    def __init__(self, *address, token=None):
        self.process = subprocess.Popen(
            [os.environ["KONTOR_SQL_TESTS"], "--answer", *address],
            env=os.environ | (token or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def ask(self, dialect, sql):
        self.process.stdin.write(f"{dialect}\n{sql}\0".encode())
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline().decode(errors="replace"), strict=False)

    def close(self):
        self.process.communicate()


def listed(text, separator=";"):
    return [" ".join(item.split()) for item in text.split(separator)]


def is_close(left, right):
    try:
        return math.isclose(float(left), float(right), rel_tol=1e-15)
    except (TypeError, ValueError):
        return False


class Agreement(unittest.TestCase):
    dialect = "tsql"

    @classmethod
    def setUpClass(cls):
        address, token = reach()
        cls.embedded, cls.cluster = Engine(), Engine(address, token=token)
        cls.addClassCleanup(cls.embedded.close)
        cls.addClassCleanup(cls.cluster.close)

    def setUp(self):
        self.random = random.Random(self.id().rsplit(".", 1)[1])
        self.tables = 0

    def on_both(self, sql):
        for engine in (self.embedded, self.cluster):
            self.assertNotIn("error", answer := engine.ask(self.dialect, sql), answer)

    def table(self, **columns):
        """Each column is a type and literals, which repeat in a seeded order if it has too few."""
        self.tables += 1
        self.name = f"{self.id().rsplit('.', 1)[1]}_{self.tables}"
        self.size = max(len(values) for _, values in columns.values()) + 1
        filled = [
            [
                *values,
                *self.random.choices([*values, "NULL"], k=self.size - len(values) - 1),
                "NULL",
            ]
            for _, values in columns.values()
        ]
        types = [kind.split(" COLLATE")[0] for kind, _ in columns.values()]
        self.rows = list(zip(*filled, strict=True))
        rows = (
            ", ".join(f"CAST({value} AS {kind})" for value, kind in zip(row, types, strict=True))
            for row in self.rows
        )
        declared = ", ".join(f"{name} {kind}" for name, (kind, _) in columns.items())
        self.on_both(f"CREATE TABLE {self.name} (id int, {declared})")
        listed = ", ".join(f"({index}, {row})" for index, row in enumerate(rows))
        self.on_both(f"INSERT INTO {self.name} VALUES {listed}")

    def computed(self, engine, expressions, condition="id >= 0"):
        # The outer condition keeps Kontor from computing a refused select list itself.
        items = ", ".join(f"{text} AS e{index}" for index, text in enumerate(expressions))
        inner = f"SELECT id, {items} FROM {self.name} WHERE {condition}"
        return engine.ask(self.dialect, f"SELECT * FROM ({inner}) x WHERE id >= 0 ORDER BY id")

    def errors_of(self, expression):
        if "rows" in self.computed(self.embedded, [expression]):
            return {}
        answers = (
            self.computed(self.embedded, [expression], f"id = {row}") for row in range(self.size)
        )
        return {row: answer for row, answer in enumerate(answers) if "error" in answer}

    def some_of(self, cases, share):
        return cases if EVERYTHING else self.random.sample(cases, math.ceil(len(cases) * share))

    def agree(self, expressions, same=lambda left, right: False):
        """All values agree. So does the error of one row that has any."""
        guarded = []
        for expression in self.some_of(list(expressions), SHARE):
            errors = self.errors_of(expression)
            with self.subTest(expression):
                self.assertLess(len(errors), self.size, errors.get(0))
                rows = ", ".join(map(str, errors))
                guarded.append(
                    f"CASE WHEN id NOT IN ({rows}) THEN {expression} END" if errors else expression
                )
                if errors and self.random.random() < 0.25:
                    row = self.random.choice(list(errors))
                    answer = self.computed(self.cluster, [expression], f"id = {row}")
                    self.assertEqual(
                        answer.get("error"), errors[row]["error"], (self.rows[row], answer)
                    )
        for first in range(0, len(guarded), BATCH):
            self.compare(guarded[first : first + BATCH], same)

    def compare(self, expressions, same):
        answer = self.computed(self.cluster, expressions)
        if "error" in answer and len(expressions) > 1:
            self.compare(expressions[: len(expressions) // 2], same)
            self.compare(expressions[len(expressions) // 2 :], same)
            return
        expected = self.computed(self.embedded, expressions)["rows"]
        for index, expression in enumerate(expressions, 1):
            with self.subTest(expression):
                self.assertNotIn("error", answer)
                differences = [
                    (inputs, ours[index], theirs[index])
                    for inputs, ours, theirs in zip(
                        self.rows, expected, answer["rows"], strict=True
                    )
                    if ours[index] != theirs[index] and not same(ours[index], theirs[index])
                ]
                self.assertFalse(differences[:4], "The row, the embedded value and the cluster's")

    def agree_on_queries(self, queries):
        """`{t}` stands for the table. Each query orders its rows."""
        for query in self.some_of(queries, 3 * SHARE):
            sql = query.replace("{t}", self.name)
            with self.subTest(query):
                self.assertIn("rows", expected := self.embedded.ask(self.dialect, sql))
                self.assertEqual(self.cluster.ask(self.dialect, sql), expected)

    def refuses(self, expression, feature):
        answer = self.computed(self.cluster, [expression])
        self.assertEqual(answer.get("error"), 40514, answer)
        self.assertIn(feature, answer["message"])
