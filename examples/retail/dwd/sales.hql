CREATE TABLE IF NOT EXISTS dwd.sales (
  order_id int COMMENT 'As in the shop',
  customer_key bigint COMMENT 'The customer as they were on that day',
  net decimal(9, 2) COMMENT 'What was paid, less refunds'
) COMMENT 'Paid orders' PARTITIONED BY (ds string) STORED AS PARQUET;

INSERT OVERWRITE TABLE dwd.sales PARTITION (ds = '${date}')
SELECT o.order_id, c.customer_key, o.amount - coalesce(r.amount, 0)
FROM ods.orders o
LEFT JOIN dwd.customer c
  ON c.customer_id = o.customer_id
  AND to_date(c.valid_from) <= DATE '${DATE}'
  AND (c.valid_to IS NULL OR to_date(c.valid_to) > DATE '${DATE}')
LEFT JOIN (SELECT order_id, sum(amount) AS amount FROM ods.refunds GROUP BY order_id) r
  ON r.order_id = o.order_id
WHERE o.status = 'paid' AND o.ordered_on = DATE '${DATE}';
