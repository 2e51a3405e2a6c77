DELETE FROM dwm.product_days WHERE day = '${DATE}';
INSERT INTO dwm.product_days
SELECT day, product, sum(amount) FROM dwd.sales WHERE day = '${DATE}' GROUP BY day, product;
