"""Stores a delimited file as Parquet with Polars: polars_peer.py FROM TO NAME=TYPE..."""

import importlib
import re
import sys


def main() -> None:
    polars = importlib.import_module("polars")
    kinds = {
        "int": polars.Int32,
        "bigint": polars.Int64,
        "date": polars.Date,
        "varchar": polars.String,
    }
    schema = {}
    for column in sys.argv[3:]:
        name, kind = column.split("=")
        digits = [int(number) for number in re.findall(r"\d+", kind)]
        schema[name] = polars.Decimal(*digits) if digits else kinds[kind]
    rows = polars.scan_csv(
        sys.argv[1], separator="|", quote_char=None, has_header=False, schema=schema
    )
    rows.sink_parquet(sys.argv[2], compression="snappy", sync_on_close="all")


if __name__ == "__main__":
    main()
