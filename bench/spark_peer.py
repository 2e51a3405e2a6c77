"""One local Spark, in the folder that is its argument, which times the work on each input line."""

import importlib
import json
import sys
import time
from pathlib import Path


def main() -> None:
    sys.path.append(str(Path(__file__).resolve().parent.parent / "tests/originals"))
    spark = importlib.import_module("originals").Spark(Path(sys.argv[1]))
    for work in map(json.loads, sys.stdin):
        for statement in ["CREATE DATABASE run", "USE run", *work["definitions"]]:
            spark.lines(statement)
        start = time.perf_counter()
        for statement in work["timed"]:
            spark.lines(statement)
        seconds = time.perf_counter() - start
        spark.lines("DROP DATABASE run CASCADE")
        print(seconds, flush=True)
    spark.close()


if __name__ == "__main__":
    main()
