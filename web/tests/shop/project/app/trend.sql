DELETE app.trend;
INSERT app.trend SELECT day, SUM(revenue) FROM dwm.product_days GROUP BY day;
