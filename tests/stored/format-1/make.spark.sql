CREATE TABLE days (n int, tags array<string>, sizes map<string, int>, point struct<x: int, y: double>)
  PARTITIONED BY (ds string) STORED AS PARQUET;
INSERT INTO days PARTITION (ds = '20240229') SELECT 1, array('a', 'b'), map('s', 1), named_struct('x', 1, 'y', 2.5D);
INSERT INTO days PARTITION (ds = '20240301') SELECT 2, NULL, NULL, NULL;
CREATE TABLE in_orc STORED AS ORC AS SELECT n, TIMESTAMP '2024-02-29 01:02:03' AS at FROM days;
CREATE TABLE in_text STORED AS TEXTFILE AS SELECT n, ds FROM days;
CREATE VIEW tagged AS SELECT n, explode(tags) AS tag FROM days;
