CREATE DATABASE other COLLATE Latin1_General_CS_AS;
CREATE LOGIN ann WITH PASSWORD = 'Stored 1!';
CREATE USER ann;
CREATE ROLE readers;
ALTER ROLE readers ADD MEMBER ann;
CREATE MASTER KEY ENCRYPTION BY PASSWORD = 'Stored 2!';
CREATE DATABASE SCOPED CREDENTIAL key_to_files WITH IDENTITY = 'me', SECRET = 'no secret';
CREATE EXTERNAL DATA SOURCE guarded
  WITH (TYPE = HADOOP, LOCATION = 'https://files.example/guarded', CREDENTIAL = key_to_files);
CREATE EXTERNAL DATA SOURCE files WITH (TYPE = HADOOP, LOCATION = 'https://files.example');
CREATE EXTERNAL FILE FORMAT bars
  WITH (FORMAT_TYPE = DELIMITEDTEXT, FORMAT_OPTIONS (FIELD_TERMINATOR = '|', FIRST_ROW = 2));
CREATE EXTERNAL TABLE outside (n int, word varchar(10))
  WITH (LOCATION = '/words.txt', DATA_SOURCE = files, FILE_FORMAT = bars);
CREATE PARTITION FUNCTION by_ten (int) AS RANGE RIGHT FOR VALUES (10, 20);
CREATE PARTITION SCHEME in_tens AS PARTITION by_ten ALL TO ([PRIMARY]);
CREATE SEQUENCE tickets START WITH 100 INCREMENT BY 5;
CREATE TYPE code FROM char(3) NOT NULL;
CREATE TYPE numbers AS TABLE (n int);
GO
CREATE SCHEMA shop;
GO
CREATE TABLE shop.every_type (
  a bit, b tinyint, c smallint, d int, e bigint, f decimal(38, 10), g money, h smallmoney, i real,
  j float, k char(3), l varchar(max), m nchar(2), n nvarchar(20), o binary(2), p varbinary(max),
  q date, r time(7), s smalldatetime, t datetime, u datetime2(7), v datetimeoffset(7),
  w uniqueidentifier, x xml);
INSERT shop.every_type VALUES (
  1, 255, -32768, 2147483647, -9223372036854775807, 1234567890123456789012345678.0123456789,
  922337203685477.5807, -214748.3648, 1.5, 1e300, 'a', 'text', N'ß', N'日本語', 0x01, 0xCAFE,
  '0001-01-01', '23:59:59.9999999', '2079-06-06 23:59', '1753-01-01 00:00:00.003',
  '9999-12-31 23:59:59.9999999', '2024-02-29 12:00:00.1234567 +05:30',
  '6F9619FF-8B86-D011-B42D-00C04FC964FF', '<a b="c"/>');
INSERT shop.every_type DEFAULT VALUES;
CREATE TABLE shop.customers (id int IDENTITY(10, 10) PRIMARY KEY, name varchar(20) UNIQUE, land code);
CREATE TABLE shop.orders (
  id int NOT NULL DEFAULT NEXT VALUE FOR tickets,
  customer int REFERENCES shop.customers ON DELETE CASCADE,
  price int CHECK (price > 0), twice AS price * 2) ON in_tens (customer);
CREATE TABLE shop.spread (n int, gone int)
  WITH (DISTRIBUTION = HASH(n), CLUSTERED COLUMNSTORE INDEX, PARTITION (n RANGE LEFT FOR VALUES (5)));
ALTER TABLE shop.spread DROP COLUMN gone;
CREATE TABLE shop.prices (
  id int PRIMARY KEY, price int,
  since datetime2 GENERATED ALWAYS AS ROW START HIDDEN, until datetime2 GENERATED ALWAYS AS ROW END HIDDEN,
  PERIOD FOR SYSTEM_TIME (since, until))
  WITH (SYSTEM_VERSIONING = ON (HISTORY_TABLE = shop.old_prices));
CREATE TABLE other.dbo.words (word varchar(10));
CREATE INDEX dear ON shop.orders (price DESC) INCLUDE (id) WHERE price > 10;
CREATE SYNONYM buyers FOR shop.customers;
GO
CREATE TRIGGER shop.counting ON shop.orders AFTER INSERT AS INSERT shop.spread SELECT id FROM inserted;
GO
CREATE VIEW shop.totals WITH SCHEMABINDING AS
SELECT customer, SUM(twice) AS total FROM shop.orders GROUP BY customer;
GO
CREATE FUNCTION shop.halved (@n int) RETURNS int AS BEGIN RETURN @n / 2 END;
GO
CREATE FUNCTION shop.orders_of (@id int) RETURNS TABLE AS RETURN
SELECT id FROM shop.orders WHERE customer = @id;
GO
CREATE FUNCTION shop.pair () RETURNS @rows TABLE (n int) AS BEGIN INSERT @rows VALUES (1), (2); RETURN END;
GO
CREATE PROCEDURE shop.summed @given numbers READONLY AS SELECT SUM(n) AS total FROM @given;
GO
CREATE TRIGGER announcing ON DATABASE FOR DROP_SYNONYM AS SELECT 'dropped' AS event;
GO
INSERT shop.customers VALUES ('Ann', 'NOR'), ('Bo', 'SWE');
INSERT shop.orders (customer, price) VALUES (10, 7), (20, 30);
INSERT shop.prices VALUES (1, 5);
WAITFOR DELAY '00:00:00.01';
UPDATE shop.prices SET price = 6;
INSERT other.dbo.words VALUES ('a'), ('A');
CREATE STATISTICS of_price ON shop.orders (price) WITH FULLSCAN;
GRANT SELECT ON SCHEMA::shop TO readers;
DENY SELECT ON shop.customers (name) TO ann;
EXEC sp_addextendedproperty 'MS_Description', 'Who buys', 'SCHEMA', 'shop', 'TABLE', 'customers';
GO
USE master;
EXEC sp_set_firewall_rule 'here', '127.0.0.1', '127.0.0.1';
