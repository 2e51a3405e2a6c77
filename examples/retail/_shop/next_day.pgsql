UPDATE customers SET city = 'Lübeck' WHERE customer_id = 1;
-- Order 6 commits late: its time lies before the newest that has been loaded.
INSERT INTO orders VALUES
  (6, 3, '2024-03-01', 'paid', 15.00, '2024-02-29 17:00Z'),
  (7, 1, '2024-03-01', 'paid', 44.00, '2024-03-01 10:00Z');
