"""TPC-DS's data and queries, and a local Spark to run statements in."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE

from contest import TOOLCHAIN, Timer, Words, measure

PYTHON = TOOLCHAIN / "tpcds/bin/python"
GENERATE = """
import duckdb, json, pathlib, sys
folder = pathlib.Path(sys.argv[1])
duckdb.sql(f"SET autoinstall_known_extensions = false; CALL dsdgen(sf = {sys.argv[2]})")
columns = {}
for (table,) in duckdb.sql("SHOW TABLES").fetchall():
    (folder / table).mkdir(parents=True, exist_ok=True)
    duckdb.sql(f"COPY {table} TO '{folder / table}/part-0.parquet'")
    columns[table] = [row[:2] for row in duckdb.sql(f"DESCRIBE {table}").fetchall()]
queries = dict(duckdb.sql("FROM tpcds_queries()").fetchall())
(folder / "queries.json").write_text(json.dumps(queries))
(folder / "columns.json").write_text(json.dumps(columns))
"""


def generated(cache: Path, scale: float) -> Path:
    """A folder of Parquet for each of the tables."""
    folder = cache / f"tpcds-whole-{scale:g}"
    if not (folder / "columns.json").exists():
        measure([PYTHON, "-c", GENERATE, folder, str(scale)])
    return folder


def tables_in(folder: Path) -> list[str]:
    return sorted(json.loads((folder / "columns.json").read_text()))


def queries_in(folder: Path, quote: str) -> dict[int, str]:
    texts = json.loads((folder / "queries.json").read_text())
    # The alias in query 90 is a keyword of the peer's DuckDB.
    texts["90"] = texts["90"].replace(") AT,", ") am,")
    return {
        int(number): text.replace('"', quote).strip().rstrip(";") for number, text in texts.items()
    }


@contextmanager
def in_spark(definitions: list[str], timed: list[str], scratch: Path) -> Iterator[Timer]:
    """In a local Spark that is started once, and waits between the runs."""
    work = json.dumps({"definitions": definitions, "timed": timed})
    script = Path(__file__).with_name("spark_peer.py")
    command: Words = [TOOLCHAIN / "originals/bin/python", "-B", script, scratch]
    with subprocess.Popen(command, text=True, stdin=PIPE, stdout=PIPE) as spark:

        def seconds() -> float:
            assert spark.stdout
            print(work, file=spark.stdin, flush=True)
            if answer := spark.stdout.readline():
                return float(answer)
            raise SystemExit(f"Spark exited with {spark.wait()}")

        yield seconds
