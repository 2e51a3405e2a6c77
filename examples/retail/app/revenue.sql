CREATE OR ALTER VIEW app.revenue AS
SELECT day, SUM(revenue) AS revenue, SUM(SUM(revenue)) OVER (ORDER BY day) AS so_far
FROM dwm.city_day
GROUP BY day;
