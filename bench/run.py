"""Compares Kontor with plain DuckDB on the same library and other peers, in a Markdown table.

Each figure is the median of whole-process runs that alternate between them, each on a fresh
warehouse. Afterwards Kontor and DuckDB must hold the same rows in the same order.
"""

import argparse
import itertools
import tempfile
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from pathlib import Path

import console
import data_flows
import layers
import sales
import serving
import tpcds
from contest import Contest, Kontor, Referee, Timer, Words, Work, alternating, measure, timer_of

BUILD = Path(__file__).resolve().parent.parent / "build"
# Ten times the work takes ten times as long; the rest allows for noise.
LINEAR = 12
SPARK = ("--dialect", "spark")
NOTES = "CREATE TABLE notes (id int NOT NULL, amount decimal(9,2) NOT NULL, note varchar(20));"

Peers = Sequence[tuple[str, Timer]]


class Bench:
    def __init__(self, referee: Referee, scratch: Path, cache: Path, scale: float) -> None:
        self.referee = referee
        self.scratch = scratch
        self.cache = cache
        self.scale = scale

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def script(self, name: str, text: str) -> Path:
        path = self.scratch / f"{name}.sql"
        path.write_text(text)
        return path

    def sales_file(self, rows: int, form: sales.Form = sales.PIPED) -> Path:
        return sales.sales_file(self.referee.peer.program, self.cache, rows, form)

    def compare(
        self, title: str, contest: Contest, limit: float | None = None, peers: Peers = ()
    ) -> float:
        """Prints a row for DuckDB, and one for each other peer, and returns Kontor's seconds.

        `limit` is the highest ratio to DuckDB that is aimed for.
        """
        ours, theirs, *others = self.referee.medians(contest, *(timer for _, timer in peers))
        print_times(title, ours, theirs, limit)
        for (name, _), seconds in zip(peers, others, strict=True):
            print_times(f"The same beside {name}", ours, seconds, None)
        return ours


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_times(title: str, ours: float, theirs: float, limit: float | None) -> None:
    ratio = ours / theirs
    shown = f"{ratio:.2f}" + (f" ({1 / ratio:.2f} times as fast)" if ratio < 1 else "")
    print_row(title, f"{ours:.3f} s", f"{theirs:.3f} s", shown, verdict(ratio, limit))


def verdict(ratio: float, limit: float | None) -> str:
    if limit is None:
        return ""
    return f"at most {limit:.2f}: {'met' if ratio <= limit else '**missed**'}"


def load_contest(path: Path, rows: int, form: sales.Form = sales.PIPED) -> Contest:
    return Contest(
        Work(["sql", sales.kontor_load(path, "sales", form)]),
        Work([sales.duckdb_load(path, "sales", form)]),
        "sales",
        rows,
    )


def compare_loads(
    bench: Bench, title: str, count: int, form: sales.Form, limit: float, peers: Peers = ()
) -> Contest:
    rows = bench.scaled(count)
    path = bench.sales_file(rows, form)
    contest = load_contest(path, rows, form)
    title = f"Load {rows:,} rows of {title}, {path.stat().st_size / 1e6:,.0f} MB"
    bench.compare(title, contest, limit, peers)
    return contest


def load(bench: Bench) -> None:
    """Polars has no tables, so it stores Parquet. PostgreSQL's rows come through psql."""
    count = 10_000_000
    path = bench.sales_file(bench.scaled(count))
    types = [f"{column.name}={sales.duckdb_type(column)}" for column in sales.COLUMNS]
    stored = bench.scratch / "polars.parquet"
    polars: Words = [tpcds.PYTHON, Path(__file__).with_name("polars_peer.py"), path, stored, *types]
    with serving.postgres() as port:

        def copy() -> float:
            usage = measure(serving.psql(port, "postgres", *serving.load_commands(path)))
            # Otherwise it would vacuum and write the rows during the others' runs.
            measure(serving.psql(port, "postgres", "DROP TABLE sales", "CHECKPOINT"))
            return usage.seconds

        peers: Peers = [("Polars", timer_of(polars)), ("PostgreSQL's `COPY`", copy)]
        contest = compare_loads(bench, "text", count, sales.PIPED, 1 / 1.5, peers)
    usage = bench.referee.kontor.run([*contest.kontor.timed, "--memory", "1GB"])
    bench.referee.verify(contest)
    figures = f"{usage.seconds:.3f} s, peak RSS {usage.peak_bytes / 1e6:,.0f} MB"
    print_row("The same, once, with `--memory 1GB`", figures, "", "", "passes: met")


def queries(bench: Bench) -> None:
    """On stored tables. What is compared afterwards is only that those are the same."""
    folder = tpcds.generated(bench.cache, bench.scale)
    tables = tpcds.tables_in(folder)

    def work(name: str, verb: str, quote: str, source: str, *words: str) -> Work:
        loads = (f"CREATE TABLE {t} AS SELECT * FROM {source.format(folder / t)}" for t in tables)
        prepare = bench.script(f"{name}-tables", ";\n".join(loads))
        timed = bench.script(name, ";\n".join(tpcds.queries_in(folder, quote).values()))
        return Work([verb, timed, *words], prepare=[verb, prepare, *words])

    ours = work("ours", "run", "`", "parquet.`{}`", *SPARK)
    contest = Contest(ours, work("theirs", "--script", '"', "'{}/*.parquet'"), "income_band", 20)
    views = [f"CREATE TABLE {t} USING parquet LOCATION '{folder / t}'" for t in tables]
    timed = list(tpcds.queries_in(folder, "`").values())
    title = f"TPC-DS's 99 queries at scale {bench.scale:g}"
    with tpcds.in_spark(views, timed, bench.scratch) as spark:
        bench.compare(title, contest, peers=[("a started local Spark", spark)])


def quoted(bench: Bench) -> None:
    compare_loads(bench, "CSV with every field quoted", 5_000_000, sales.QUOTED, 1 / 1.3)


def parquet(bench: Bench) -> None:
    compare_loads(bench, "Parquet", 5_000_000, sales.PARQUET, 1.1)


def gzip(bench: Bench) -> None:
    compare_loads(bench, "text in one gzip file", 3_000_000, sales.GZIP, 1.1)


def print_growth(title: str, smaller: float, larger: float, limit: float) -> None:
    print_row(title, "", "", f"{larger / smaller:.2f}", verdict(larger / smaller, limit))


def files(bench: Bench) -> None:
    rows_each, seconds = 100, []
    for count in (bench.scaled(1_000), bench.scaled(10_000)):
        folder = bench.scratch / f"files-{count}"
        folder.mkdir()
        with bench.sales_file(count * rows_each).open("rb") as lines:
            for number, part in enumerate(itertools.batched(lines, rows_each, strict=True)):
                (folder / f"{number:06}.txt").write_bytes(b"".join(part))
        title = f"Load {count:,} files of {rows_each} rows"
        seconds.append(bench.compare(title, load_contest(folder, count * rows_each)))
    print_growth("The many files against the few", seconds[0], seconds[1], LINEAR)


def memory(bench: Bench) -> None:
    """With a limit, since DuckDB otherwise keeps what it has stored in its cache."""
    kontor = bench.referee.kontor
    peaks: dict[str, list[int]] = {"load": [], "export": []}
    for rows in (bench.scaled(1_000_000), bench.scaled(10_000_000)):
        work = load_contest(bench.sales_file(rows), rows).kontor
        kontor.prepare(work)
        peaks["load"].append(kontor.run([*work.timed, "--memory", "64MB"]).peak_bytes)
        query = ["sql", "SET NOCOUNT ON; SELECT * FROM sales", "--memory", "64MB", "--output"]
        usage = measure(kontor.command([*query, bench.scratch / "sales.parquet"]))
        peaks["export"].append(usage.peak_bytes)
    for name, (smaller, larger) in peaks.items():
        figures = f"{larger / 1e6:,.0f} MB against {smaller / 1e6:,.0f}"
        print_growth(f"Peak RSS to {name} ten times the rows: {figures}", smaller, larger, 1.5)


def generate(bench: Bench) -> None:
    """A year of sales, each day a varying number of the first rows of a seed table."""
    path = bench.sales_file(bench.scaled(1_800_000))
    least, spread = bench.scaled(95_000), bench.scaled(10_000)
    columns = sales.COLUMNS[1:]
    names = ", ".join(column.name for column in columns)

    def values(day: str, next_day: str) -> str:
        return names.replace("sold_on", day).replace("shipped_on", next_day)

    procedure = f"""
        CREATE TABLE sales (sale_key bigint IDENTITY NOT NULL, {sales.definitions(columns)});
        GO
        CREATE PROCEDURE fill_year @first date AS
        BEGIN
            SET NOCOUNT ON;
            DECLARE @passed int = 0, @day date, @wanted bigint;
            WHILE @passed < 365
            BEGIN
                SET @day = DATEADD(day, @passed, @first);
                SET @wanted = {least} + @passed * 7919 % {spread};
                INSERT sales ({names})
                SELECT TOP (@wanted) {values("@day", "DATEADD(day, 1, @day)")}
                FROM seed WHERE sold_on >= '2020-01-01' ORDER BY sale_key;
                SET @passed += 1;
            END;
        END;
    """
    inserts, total = [], 0
    for passed in range(365):
        day = f"DATE '{date(2021, 1, 1) + timedelta(passed)}'"
        wanted = least + passed * 7919 % spread
        inserts.append(
            f"INSERT INTO sales SELECT {total} + row_number() OVER (), {values(day, f'{day} + 1')}"
            " FROM (SELECT * FROM seed WHERE sold_on >= DATE '2020-01-01'"
            f" ORDER BY sale_key LIMIT {wanted});"
        )
        total += wanted
    contest = Contest(
        Work(
            ["sql", "EXEC fill_year '2021-01-01'"],
            prepare=["sql", sales.kontor_load(path, "seed") + procedure],
        ),
        Work(
            ["--script", bench.script("inserts", "\n".join(inserts))],
            prepare=[
                sales.duckdb_load(path, "seed"),
                f"CREATE TABLE sales ({sales.definitions(sales.COLUMNS)})",
            ],
        ),
        "sales",
        total,
    )
    bench.compare(f"Generate {total:,} rows in 365 inserts", contest, 1.2)


def start(bench: Bench) -> None:
    contest = Contest(
        Work(["sql", "SET NOCOUNT ON; SELECT 1"], prepare=["sql", NOTES]),
        Work([], prepare=[NOTES]),
        "notes",
        0,
    )
    bench.compare("Start, `SELECT 1` and exit; DuckDB only opens its file", contest, 2)


def loop(bench: Bench) -> None:
    for count, in_transaction in ((bench.scaled(10_000), False), (bench.scaled(100_000), True)):
        begin, commit = (["BEGIN TRANSACTION;"], ["COMMIT;"]) if in_transaction else ([], [])
        ours = [
            "SET NOCOUNT ON; DECLARE @i int = 1;",
            *begin,
            f"WHILE @i <= {count} BEGIN INSERT notes VALUES (@i, 2.50, 'paid'); SET @i += 1; END;",
            *commit,
        ]
        theirs = [*begin, "--repeat", str(count), "INSERT INTO notes VALUES ($1, 2.50, 'paid')"]
        contest = Contest(
            Work(["sql", "\n".join(ours)], prepare=["sql", NOTES]),
            Work([*theirs, *commit], prepare=[NOTES]),
            "notes",
            count,
        )
        commits = "one transaction" if in_transaction else "each committed"
        bench.compare(f"Loop of {count:,} single-row inserts, {commits}", contest, 2)


def script(bench: Bench) -> None:
    seconds = []
    for count in (bench.scaled(10_000), bench.scaled(100_000)):
        inserts = (f"INSERT INTO notes VALUES ({i}, {i % 97}.25, 'n{i}');" for i in range(count))
        text = "\n".join(["BEGIN TRANSACTION;", *inserts, "COMMIT;"])
        contest = Contest(
            Work(["run", bench.script("ours", "SET NOCOUNT ON;\n" + text)], prepare=["sql", NOTES]),
            Work(["--script", bench.script("theirs", text)], prepare=[NOTES]),
            "notes",
            count,
        )
        seconds.append(bench.compare(f"Script of {count:,} statements", contest))
    print_growth("The longer script against the shorter", seconds[0], seconds[1], LINEAR)


def tables(bench: Bench) -> None:
    columns = ", ".join(f"c{i} int" for i in range(20))
    insert = "INSERT INTO t0 (c0) VALUES (1)"
    for count in (bench.scaled(1_000), bench.scaled(10_000)):
        creates = (f"CREATE TABLE t{i} ({columns});" for i in range(count))
        path = bench.script("tables", "\n".join(["BEGIN TRANSACTION;", *creates, "COMMIT;"]))
        for title, sql, rows in (("`SELECT 1`", "SELECT 1", 0), ("one insert", insert, 1)):
            contest = Contest(
                Work(["sql", f"SET NOCOUNT ON; {sql}"], prepare=["run", path]),
                Work([sql], prepare=["--script", path]),
                "t0",
                rows,
            )
            bench.compare(f"Start, {title} and exit with {count:,} tables", contest)


def pipeline(bench: Bench) -> None:
    folder = tpcds.generated(bench.cache, bench.scale)

    def work(name: str, verb: str, for_duckdb: bool, random: str, *words: str) -> Work:
        tables = bench.script(f"{name}-tables", ";\n".join(layers.definitions(folder, for_duckdb)))
        steps = bench.script(f"{name}-steps", ";\n".join(layers.pipeline(folder, random)))
        return Work([verb, steps, *words], prepare=[verb, tables, *words])

    ours = work("kontor", "run", False, "rand()", *SPARK)
    contest = Contest(ours, work("peer", "--script", True, "random()"), "totals", 6)
    title = f"Four layers over TPC-DS at scale {bench.scale:g}"
    tables, steps = layers.definitions(folder, False), layers.pipeline(folder, "rand()")
    with tpcds.in_spark(tables, steps, bench.scratch) as spark:
        bench.compare(title, contest, 1.15, [("a started local Spark", spark)])


def partitions(bench: Bench) -> None:
    sides = []
    for count in (50, bench.scaled(5_000)):
        side = Kontor(bench.referee.kontor.program, bench.scratch / f"partitions-{count}")
        table = f"""CREATE TABLE t PARTITIONED BY (day) STORED AS PARQUET
            AS SELECT id, CAST(id % {count} AS string) AS day FROM range({count * 100})"""
        measure(side.command(["sql", table, *SPARK]))
        sides.append((count, side))
    query = ["sql", "SELECT assert_true(count(id) = 100) FROM t WHERE day = '7'", *SPARK]
    timers = (timer_of(side.command(query)) for _, side in sides)
    few, many = alternating(bench.referee.runs, *timers)
    title = (
        f"Read one of {sides[1][0]:,} partitions against one of 50: {many:.3f} s against {few:.3f}"
    )
    print_growth(title, few, many, 1.5)


def packages(bench: Bench) -> None:
    rows = bench.scaled(10_000_000)
    contest = data_flows.lookups(bench.referee.peer.program, bench.scratch, rows)
    bench.compare(f"Flat file, two lookups and a destination, {rows:,} rows", contest, 1.1)
    rows = bench.scaled(1_000_000)
    bench.compare(f"Type 2 dimension of {rows:,} rows", data_flows.dimension(rows), 2)


def protocols(bench: Bench) -> None:
    rows = bench.scaled(10_000_000)
    referee = bench.referee
    serving.compare(
        referee.kontor.program, bench.scratch, bench.sales_file(rows), rows, referee.runs, print_row
    )


def tasks(bench: Bench) -> None:
    """Ten chains, each task of which makes a table from the one before."""
    each = []
    for count in (bench.scaled(100), bench.scaled(1_000)):
        folder = bench.scratch / f"tasks-{count}"
        folder.mkdir()
        texts = [
            f"CREATE TABLE t{i} AS SELECT "
            + (f"n + 1 AS n FROM t{i - 10};" if i >= 10 else "0 AS n;")
            for i in range(count)
        ]
        for number, text in enumerate(texts):
            (folder / f"{count - number:04}.sql").write_text(text)
        contest = Contest(
            Work(
                ["build", folder, "--date", "2024-02-29", "--dialect", "postgres"],
                prepare=["sql", ""],
            ),
            Work(["--script", bench.script("theirs", "\n".join(texts))], prepare=["SELECT 1"]),
            f"t{count - 1}",
            1,
        )
        each.append(bench.compare(f"Build {count:,} tasks", contest) / count)
    print_growth("The cost of a task among the many against the few", each[0], each[1], LINEAR / 10)


def api(bench: Bench) -> None:
    sizes = bench.scaled(10_000), bench.scaled(1_000_000)
    console.report(
        bench.referee.kontor.program, bench.scratch, *sizes, bench.referee.runs, print_row
    )


BENCHMARKS: dict[str, Callable[[Bench], None]] = {
    benchmark.__name__: benchmark
    for benchmark in (
        load,
        queries,
        quoted,
        parquet,
        gzip,
        files,
        memory,
        generate,
        start,
        loop,
        script,
        tables,
        pipeline,
        partitions,
        packages,
        tasks,
        protocols,
        api,
    )
}
# Together these take over half an hour, so they run only by name.
LONG = ("generate", "pipeline")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", choices=BENCHMARKS, help="by default all but the long")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    parser.add_argument("--runs", type=int, default=5, help="runs of each side")
    parser.add_argument("--programs", type=Path, default=BUILD, help="holds kontor and duckdb_peer")
    arguments = parser.parse_args()

    cache = BUILD / "bench-data"
    cache.mkdir(parents=True, exist_ok=True)
    print_row("Benchmark", "Kontor", "DuckDB, or the peer named", "Ratio of times", "Target")
    print("|---|--:|--:|--:|---|")
    for name in arguments.names or [name for name in BENCHMARKS if name not in LONG]:
        with tempfile.TemporaryDirectory(dir=cache) as folder:
            referee = Referee(arguments.programs.resolve(), Path(folder), arguments.runs)
            BENCHMARKS[name](Bench(referee, Path(folder), cache, arguments.scale))


if __name__ == "__main__":
    main()
