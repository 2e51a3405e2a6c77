"""A pipeline of four layers over TPC-DS, in SQL that Kontor, DuckDB and Spark all run."""

import json
from pathlib import Path

SOURCES = ("store_sales", "customer", "store", "date_dim")


def columns_of(folder: Path, *tables: str) -> dict[str, str]:
    """The layers keep amounts as doubles and keys as bigints."""
    described = json.loads((folder / "columns.json").read_text())
    kinds = {"DECIMAL": "double", "VARCHAR": "string", "INTEGER": "int"}
    return {
        name: "bigint" if name.endswith("_sk") else kinds.get(kind.split("(")[0], kind)
        for table in tables
        for name, kind in described[table]
    }


def definitions(folder: Path, for_duckdb: bool) -> list[str]:
    def table(name: str, columns: dict[str, str]) -> str:
        return f"CREATE TABLE {name} ({', '.join(map(' '.join, columns.items()))})"

    key = {"id": "bigint"}
    source = (
        "CREATE VIEW {0} AS FROM '{1}/{0}/*.parquet'"
        if for_duckdb
        else "CREATE TABLE {0} USING parquet LOCATION '{1}/{0}'"
    )
    return [
        *(source.format(name, folder) for name in SOURCES),
        table("ods", key | columns_of(folder, *SOURCES)),
        table("dwd", key | columns_of(folder, *SOURCES)),
        table("dwm", key | columns_of(folder, "store_sales", "customer")),
        "CREATE TABLE by_store (store bigint, amount double)",
        "CREATE TABLE by_buyer (buyer bigint, title string, given string, family string,"
        " amount double)",
        "CREATE TABLE by_county (county string, sales bigint)",
        "CREATE TABLE totals (layer int, total bigint)",
    ]


def pipeline(folder: Path, random: str) -> list[str]:
    """`random` is the engine's call for a random number, by which three layers number rows."""
    number = f"row_number() OVER (ORDER BY {random})"
    wide = ", ".join(columns_of(folder, *SOURCES))
    narrow = ", ".join(columns_of(folder, "store_sales", "customer"))
    return [
        f"""INSERT INTO ods SELECT {number}, {wide} FROM store_sales
            JOIN customer ON ss_customer_sk = c_customer_sk JOIN store ON ss_store_sk = s_store_sk
            JOIN date_dim ON ss_sold_date_sk = d_date_sk""",
        f"""INSERT INTO dwd SELECT {number}, {wide} FROM ods
            WHERE ss_sold_date_sk IS NOT NULL AND ss_customer_sk IS NOT NULL""",
        f"""INSERT INTO dwm SELECT {number}, {narrow} FROM dwd
            WHERE d_date IN (SELECT DISTINCT d_date FROM dwd ORDER BY d_date LIMIT 3)""",
        """INSERT INTO by_store SELECT ss_store_sk, sum(ss_wholesale_cost) FROM dwm
            WHERE ss_net_profit > 0 GROUP BY 1""",
        """INSERT INTO by_buyer SELECT ss_customer_sk, c_salutation, c_first_name, c_last_name,
            sum(ss_wholesale_cost) FROM dwm GROUP BY 1, 2, 3, 4""",
        "INSERT INTO by_county SELECT s_county, count(s_store_id) FROM dwd GROUP BY 1",
        """INSERT INTO totals SELECT * FROM (
            SELECT 1, sum(id) FROM ods UNION ALL SELECT 2, sum(id) FROM dwd
            UNION ALL SELECT 3, sum(id) FROM dwm
            UNION ALL SELECT 4, CAST(round(sum(amount) * 100) AS bigint) FROM by_store
            UNION ALL SELECT 5, CAST(round(sum(amount) * 100) AS bigint) FROM by_buyer
            UNION ALL SELECT 6, sum(sales) FROM by_county) ORDER BY 1""",
    ]
