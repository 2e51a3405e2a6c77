DELETE FROM dwm.city_day WHERE day = '${DATE}'::date;

INSERT INTO dwm.city_day
SELECT '${DATE}'::date, c.city, count(*), sum(s.net)
FROM dwd.sales s
JOIN dwd.customer c USING (customer_key)
WHERE s.ds = '${date}'
GROUP BY c.city;
