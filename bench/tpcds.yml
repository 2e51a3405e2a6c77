# This build of DuckDB has TPC-DS's queries and the generator of its data. The rest is Polars, and
# Spark's own client of Spark Connect.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - python-duckdb=1.1.3
  - polars=1.44
  - pyspark=4.1
  - grpcio
  - grpcio-status
  - googleapis-common-protos
  - zstandard
