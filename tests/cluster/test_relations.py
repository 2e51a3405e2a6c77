"""Queries give the same on both engines, where Spark's own rules differ from the plan's."""

from engines import Agreement, listed

QUERIES = """
SELECT id, IIF(n IN (SELECT n FROM {t} WHERE id > 20), 1, IIF(n NOT IN (SELECT n FROM {t}
  WHERE id > 20), 0, NULL)) FROM {t} ORDER BY id;
SELECT id FROM {t} WHERE n NOT IN (SELECT n FROM {t} WHERE id < 3) OR n > ALL (SELECT n FROM
  {t} WHERE id = 5) ORDER BY id;
SELECT id, (SELECT TOP 1 b.id FROM {t} b WHERE b.s = a.s AND b.id <> a.id ORDER BY b.id DESC)
  FROM {t} a ORDER BY id;
SELECT a.id, x.total FROM {t} a OUTER APPLY (SELECT SUM(d) AS total FROM {t} b WHERE b.n <
  a.n) x ORDER BY a.id;
SELECT id, k, v FROM {t} CROSS APPLY (VALUES (1, n), (2, id * 2)) x (k, v) WHERE v > 1 ORDER
  BY id, k;
SELECT a.id, b.id FROM {t} a FULL JOIN {t} b ON a.s = b.s AND a.n > b.n ORDER BY a.id, b.id;
SELECT UPPER(RTRIM(s)), n, GROUPING(n), COUNT(*), SUM(d), AVG(d), AVG(n) FROM {t} GROUP BY
  ROLLUP (s, n) ORDER BY GROUPING(s), s, 3, n;
SELECT UPPER(RTRIM(s)), COUNT(DISTINCT n), MAX(d), ROUND(STDEV(n), 6) FROM {t} GROUP BY s
  ORDER BY s;
SELECT n, COUNT(*) FROM {t} WHERE id < 0 GROUP BY GROUPING SETS ((n), ()) ORDER BY n;
SELECT n, STRING_AGG(CAST(id AS varchar), ',') WITHIN GROUP (ORDER BY s DESC, id) FROM {t}
  GROUP BY n ORDER BY n;
SELECT id, LAG(d, 2, 0) OVER (ORDER BY id), NTILE(4) OVER (ORDER BY id), SUM(d) OVER
  (PARTITION BY s ORDER BY n), LAST_VALUE(n) IGNORE NULLS OVER (ORDER BY id ROWS BETWEEN 3
  PRECEDING AND 1 PRECEDING) FROM {t} ORDER BY id;
SELECT id, PERCENTILE_CONT(0.3) WITHIN GROUP (ORDER BY d) OVER (PARTITION BY n),
  PERCENTILE_DISC(0.3) WITHIN GROUP (ORDER BY d DESC) OVER () FROM {t} ORDER BY id;
SELECT id FROM {t} ORDER BY s DESC, id OFFSET 7 ROWS;
SELECT TOP 30 PERCENT WITH TIES n FROM {t} ORDER BY n;
SELECT n FROM {t} WHERE id < 9 EXCEPT SELECT n FROM {t} WHERE id = 2 UNION SELECT 7 ORDER BY 1;
WITH r (id, depth) AS (SELECT id, 0 FROM {t} WHERE id = 1 UNION ALL SELECT b.id, depth + 1
  FROM r JOIN {t} b ON b.id IN (2 * r.id, 2 * r.id + 1)) SELECT * FROM r ORDER BY id;
SELECT v FROM (SELECT CAST(a.s AS int) AS v FROM {t} a JOIN {t} b ON b.id = a.id AND b.s =
  '5') x WHERE v > 1 ORDER BY v;
SELECT a.id, j.value FROM {t} a JOIN OPENJSON('[1, 2]') j ON j.value = a.n ORDER BY a.id
"""


class Relations(Agreement):
    def test_queries(self):
        self.table(
            s=("varchar(9)", ["'a'", "'A '", "'b'", "'5'", "'it''s \\ @0 ${x} --'"]),
            n=("int", ["1", "2", "3", "-4"]),
            d=("decimal(9,2)", [f"{self.random.uniform(-99, 99):.2f}" for _ in range(30)]),
        )
        self.agree_on_queries(listed(QUERIES))

    def test_text_stays_text(self):
        texts = [
            "it''s",
            "\\",
            "\\'' OR 1 = 1 --",
            "@0",
            "${env:HOME}",
            "(SELECT 1)",
            "a -> b",
            "\x01",
            "rand()",
        ]
        self.table(s=("varchar(30)", [f"'{text}'" for text in texts]))
        self.agree([f"REPLACE(s + '{text}', '{text}', '<{text}>')" for text in texts])
