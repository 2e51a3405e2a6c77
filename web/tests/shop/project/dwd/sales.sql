DELETE dwd.sales WHERE day = '${DATE}';
INSERT dwd.sales
SELECT s.id, s.day, t.city, t.region, p.name, s.quantity, s.quantity * p.price
FROM ods.sales AS s
JOIN ods.stores AS t ON t.id = s.store
JOIN ods.products AS p ON p.id = s.product
WHERE s.day = '${DATE}';
PRINT 'Enriched the sales of ${DATE}';
