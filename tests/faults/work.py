"""Random atomic steps of every kind, each with what it does to a model of the warehouse.

The model has a count and a sum for each table. `keyed` has its rows, and `lake` its partitions.
"""

from dataclasses import dataclass
from typing import Any

FILES = {"small": 300, "large": 140_000}
TSQL = """CREATE TABLE loaded (n bigint, note varchar(40));
CREATE TABLE debit (id int IDENTITY, n bigint); CREATE TABLE credit (n bigint);
CREATE TABLE keyed (k int PRIMARY KEY, n bigint); CREATE TABLE swapped (n bigint);
CREATE TABLE flowed (n bigint); CREATE TABLE wide (n bigint); CREATE TABLE seed (n bigint);
INSERT swapped VALUES (0); INSERT seed SELECT value FROM GENERATE_SERIES(1, 100)"""
SPARK = """CREATE TABLE lake (n bigint) PARTITIONED BY (p int) STORED AS PARQUET;
CREATE EXTERNAL TABLE outside (n bigint) STORED AS ORC LOCATION 'https://files.example/outside';
CREATE TABLE plain (n bigint)"""
SUMMED = ("loaded", "debit", "credit", "swapped", "flowed", "outside", "plain")
SURVEY = " UNION ALL ".join(
    f"SELECT '{name}', COUNT(*), COALESCE(SUM(n), 0) FROM {name}"
    for name in (*SUMMED, "keyed", "lake")
) + (
    " UNION ALL SELECT 'wide', COUNT(*), 0 FROM sys.columns WHERE object_id = OBJECT_ID('wide')"
    " UNION ALL SELECT 'tables', COUNT(*), 0 FROM sys.tables"
)


def first_model():
    return dict.fromkeys(SUMMED, (0, 0)) | {"swapped": (1, 0), "keyed": {}, "lake": {}, "wide": 1}


def surveyed(model):
    """What SURVEY gives for it."""
    keyed, lake = model["keyed"], model["lake"]
    return {name: model[name] for name in SUMMED} | {
        "keyed": (len(keyed), sum(keyed.values())),
        "lake": (100 * len(lake), sum(lake.values())),
        "wide": (model["wide"], 0),
        "tables": (11, 0),
    }


@dataclass
class Step:
    sql: str
    changes: dict[str, Any]


def added(model, table, count, total):
    return {table: (model[table][0] + count, model[table][1] + total)}


def load(model, random):
    if model["loaded"][0] > 2 * FILES["large"]:
        return Step(random.choice(["TRUNCATE TABLE loaded", "DELETE loaded"]), {"loaded": (0, 0)})
    name = random.choice(["small", "small", "large"])
    count = FILES[name]
    sql = f"COPY INTO loaded FROM 'https://files.example/{name}.csv'"
    return Step(sql, added(model, "loaded", count, count * (count - 1) // 2))


def transfer(model, random):
    n = random.randrange(1000)
    sql = f"BEGIN TRAN; INSERT debit VALUES ({n}); INSERT credit VALUES (-{n}); COMMIT"
    return Step(sql, added(model, "debit", 1, n) | added(model, "credit", 1, -n))


def merge(model, random):
    first, n = random.randrange(50), random.randrange(1000)
    sql = f"""MERGE keyed USING (SELECT n + {first} AS k FROM seed) s ON s.k = keyed.k
        WHEN MATCHED THEN UPDATE SET n = n + {n} WHEN NOT MATCHED THEN INSERT VALUES (k, {n})
        WHEN NOT MATCHED BY SOURCE THEN DELETE;"""
    keys = range(first + 1, first + 101)
    return Step(sql, {"keyed": {k: model["keyed"].get(k, 0) + n for k in keys}})


def swap(model, _):
    sql = """BEGIN TRAN; SELECT n + 1 AS n INTO fresh FROM swapped;
        RENAME OBJECT swapped TO stale; RENAME OBJECT fresh TO swapped; DROP TABLE stale; COMMIT"""
    return Step(sql, added(model, "swapped", 0, 1))


def alter(model, _):
    if model["wide"] == 1:
        return Step("ALTER TABLE wide ADD more int", {"wide": 2})
    return Step("ALTER TABLE wide DROP COLUMN more", {"wide": 1})


def checkpoint(_, random):
    return Step(random.choice(["CHECKPOINT", "CHECKPOINT", "DBCC SHRINKDATABASE (kontor)"]), {})


def overwrite_partitions(model, random):
    n, parts = random.randrange(1000), random.sample(range(4), 2)
    sql = f"""INSERT OVERWRITE TABLE lake PARTITION (p)
        SELECT n + {n}, p FROM seed CROSS JOIN (VALUES ({parts[0]}), ({parts[1]})) AS v (p)"""
    return Step(sql, {"lake": model["lake"] | dict.fromkeys(parts, 5050 + 100 * n)})


def write_table(model, random):
    n, table = random.randrange(1000), random.choice(["outside", "plain"])
    rows, total = f"TABLE {table} SELECT n + {n} FROM seed", 5050 + 100 * n
    if random.random() < 0.5:
        return Step(f"INSERT INTO {rows}", added(model, table, 100, total))
    return Step(f"INSERT OVERWRITE {rows}", {table: (100, total)})


STEPS = {
    "tsql": (load, load, transfer, merge, swap, alter, checkpoint),
    "spark": (overwrite_partitions, write_table),
}
