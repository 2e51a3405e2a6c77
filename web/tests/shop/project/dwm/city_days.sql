DELETE dwm.city_days WHERE day = '${DATE}';
INSERT dwm.city_days
SELECT day, city, SUM(amount), COUNT(*) FROM dwd.sales WHERE day = '${DATE}' GROUP BY day, city;
