"""Runs statements through Spark's own client, in a new session: connect_peer.py ADDRESS < work.json

Prints the seconds that all but those under "prepare" took, and each one's number of rows or null.
"""

import importlib
import json
import logging
import sys
import time


def main() -> None:
    logging.disable()
    sessions = importlib.import_module("pyspark.sql.connect.session").SparkSession
    errors = importlib.import_module("pyspark.errors")
    work = json.load(sys.stdin)
    spark = sessions.builder.remote(sys.argv[1]).create()
    for statement in work["prepare"]:
        spark.sql(statement)
    counts: list[int | None] = []
    start = time.perf_counter()
    for statement in work["timed"]:
        try:
            counts.append(spark.sql(statement).toArrow().num_rows)
        except errors.PySparkException:
            counts.append(None)
    print(json.dumps([time.perf_counter() - start, counts]))
    spark.stop()


if __name__ == "__main__":
    main()
