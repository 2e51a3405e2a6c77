SELECT * FROM shop.every_type;
INSERT buyers VALUES ('Cy', 'FIN');
INSERT shop.orders (customer, price) VALUES (30, 1);
DELETE shop.customers WHERE id = 10;
SELECT *, $PARTITION.by_ten(customer) AS part, shop.halved(price) AS half FROM shop.orders ORDER BY id;
SELECT * FROM shop.spread ORDER BY n;
SELECT * FROM shop.totals CROSS APPLY shop.orders_of(customer) ORDER BY customer;
SELECT price FROM shop.prices FOR SYSTEM_TIME ALL ORDER BY since;
SELECT COUNT(DISTINCT word) AS words FROM other.dbo.words;
SELECT * FROM outside;
DECLARE @given numbers;
INSERT @given SELECT n FROM shop.pair();
EXEC shop.summed @given;
BEGIN TRY INSERT buyers VALUES ('BO', 'DNK') END TRY BEGIN CATCH SELECT ERROR_NUMBER() AS twice END CATCH
BEGIN TRY UPDATE shop.orders SET price = 0 END TRY BEGIN CATCH SELECT ERROR_NUMBER() AS free END CATCH
DROP SYNONYM buyers;
SELECT * FROM days ORDER BY n;
SELECT * FROM in_orc ORDER BY n;
SELECT * FROM in_text ORDER BY n;
SELECT * FROM tagged ORDER BY tag;
SELECT * FROM far ORDER BY n;
INSERT notes DEFAULT VALUES;
SELECT * FROM notes ORDER BY id;
SELECT * FROM firsts ORDER BY mark;
SELECT * FROM logged;
SELECT name, filter_definition FROM sys.indexes WHERE name = 'dear';
SELECT name FROM sys.stats WHERE name = 'of_price';
SELECT value FROM sys.extended_properties ORDER BY 1;
SELECT distribution_policy_desc FROM sys.pdw_table_distribution_properties WHERE object_id = OBJECT_ID('shop.spread');
SELECT name, credential_identity FROM sys.database_scoped_credentials;
SELECT name, start_ip_address FROM master.sys.firewall_rules;
SELECT COUNT(*) AS earlier FROM sys.dm_pdw_exec_requests WHERE command LIKE 'CREATE TABLE shop.%';
ALTER MASTER KEY REGENERATE WITH ENCRYPTION BY PASSWORD = 'Stored 3!';
EXECUTE AS LOGIN = 'ann';
SELECT land FROM shop.customers ORDER BY id;
BEGIN TRY EXEC ('SELECT name FROM shop.customers') END TRY BEGIN CATCH SELECT ERROR_NUMBER() AS denied END CATCH
