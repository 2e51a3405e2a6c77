"""TPC-DS through Kontor against the same SQL sent straight to the same Spark cluster.

Each figure is the median of runs that alternate between the sides, on a cluster that is warm.
A run is one new session with all the queries; Kontor's includes the start of its process.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from contest import Kontor, Words, measure
from run import BUILD, SPARK, print_row, verdict
from tpcds import PYTHON, generated, queries_in, tables_in

sys.path.append(str(BUILD.parent / "tools"))

from local_cluster import HOST, LocalCluster, Shape, free_port


class Data:
    def __init__(self, scale: float, chosen: list[int]) -> None:
        self.folder = generated(BUILD / "bench-data", scale)
        every = queries_in(self.folder, "`")
        self.queries = {number: every[number] for number in chosen or every}
        words = set(re.findall(r"\w+", " ".join(self.queries.values()).lower()))
        self.tables = [table for table in tables_in(self.folder) if table in words]

    def source(self, table: str) -> str:
        return f"SELECT * FROM parquet.`{self.folder / table}`"

    def load(self, side: Kontor) -> int:
        """Returns Kontor's peak memory."""
        script = ";".join(f"CREATE TABLE {table} AS {self.source(table)}" for table in self.tables)
        return measure(side.command(["sql", script, *SPARK])).peak_bytes


class Peer:
    """Spark itself, on Parquet files that it has written."""

    def __init__(self, address: str, data: Data, folder: Path) -> None:
        self.address = address
        self.views: list[str] = []
        self.run(
            [
                f"INSERT OVERWRITE DIRECTORY '{folder / table}' USING parquet {data.source(table)}"
                for table in data.tables
            ]
        )
        self.views = [
            f"CREATE TEMPORARY VIEW {table} USING parquet OPTIONS (path '{folder / table}')"
            for table in data.tables
        ]

    def run(self, statements: list[str]) -> tuple[float, list[int | None]]:
        done = subprocess.run(
            [PYTHON, "-B", Path(__file__).with_name("connect_peer.py"), self.address],
            input=json.dumps({"prepare": self.views, "timed": statements}),
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        )
        seconds, counts = json.loads(done.stdout)
        return seconds, counts


def rows_of(side: Kontor, query: str) -> int | None:
    command = side.command(["sql", "--format", "jsonl", *SPARK])
    done = subprocess.run(command, input=query.encode(), capture_output=True)
    return done.stdout.count(b"\n") if done.returncode == 0 else None


def common_queries(ours: Kontor, peer: Peer, queries: dict[int, str]) -> list[str]:
    """Those that both sides run. They must give the same numbers of rows."""
    theirs = dict(zip(queries, peer.run(list(queries.values()))[1], strict=True))
    counts = {number: rows_of(ours, query) for number, query in queries.items()}
    for name, side in (("Spark", theirs), ("Kontor", counts)):
        if refused := [number for number, count in side.items() if count is None]:
            print(f"Left out, since {name} does not run them: {refused}\n", flush=True)
    common = [n for n in queries if theirs[n] is not None and counts[n] is not None]
    if wrong := [number for number in common if theirs[number] != counts[number]]:
        raise SystemExit(f"These queries give different numbers of rows: {wrong}")
    return [queries[number] for number in common]


def compare(address: str, scratch: Path, options: argparse.Namespace) -> None:
    def warehouse(name: str, data: Data, *words: str) -> tuple[Kontor, int]:
        side = Kontor(options.kontor.resolve(), scratch / name)
        measure(side.command(["init", *words]))
        return side, data.load(side)

    data = Data(options.scale, options.queries)
    ours, load_bytes = warehouse("cluster", data, "--cluster", address)
    embedded, _ = warehouse("embedded", data)
    peer = Peer(address, data, scratch / "peer")
    queries = common_queries(ours, peer, data.queries)
    script = scratch / "queries.sql"
    script.write_text(";\n".join(queries))
    work: Words = ["run", script, *SPARK]
    runs = [
        (measure(ours.command(work)), peer.run(queries)[0], measure(embedded.command(work)))
        for _ in range(options.runs)
    ]
    kontor = statistics.median(run[0].seconds for run in runs)
    spark = statistics.median(run[1] for run in runs)
    alone = statistics.median(run[2].seconds for run in runs)
    print_row("Benchmark", "Kontor", "Against", "Ratio", "Target")
    print("|---|--:|--:|--:|---|")
    title = f"{len(queries)} queries at scale {options.scale:g}, against"
    for name, other, limit in (("Spark SQL", spark, 1.25), ("the embedded engine", alone, None)):
        figures = f"{kontor:.1f} s", f"{other:.1f} s", f"{kontor / other:.2f}"
        print_row(f"{title} {name}", *figures, verdict(kontor / other, limit))

    larger, larger_load_bytes = warehouse(
        "larger", Data(options.scale * 10, options.queries), "--cluster", address
    )
    for name, small, large in (
        ("load", load_bytes, larger_load_bytes),
        ("query", runs[0][0].peak_bytes, measure(larger.command(work)).peak_bytes),
    ):
        figures = f"{large / 1e6:.0f} MB", f"{small / 1e6:.0f} MB", f"{large / small:.2f}"
        print_row(f"Peak RSS to {name} ten times the data", *figures, verdict(large / small, 1.2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("queries", nargs="*", type=int, help="all by default")
    parser.add_argument("--scale", type=float, default=0.1, help="1 is about a gigabyte")
    parser.add_argument("--runs", type=int, default=5, help="runs of each side")
    parser.add_argument("--cluster", help="one that sees build/; a local one starts by default")
    parser.add_argument("--kontor", type=Path, default=BUILD / "kontor")
    options = parser.parse_args()
    (BUILD / "bench-data").mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=BUILD / "bench-data")))
        if options.cluster is None:
            cluster = LocalCluster(scratch / "spark")
            stack.callback(cluster.stop)
            cluster.start(Shape(free_port(), memory="3g"))
            options.cluster = f"sc://{HOST}:{cluster.shape.port}"
        compare(options.cluster, scratch, options)


if __name__ == "__main__":
    main()
