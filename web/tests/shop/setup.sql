CREATE SCHEMA ods;
GO
CREATE SCHEMA dwd;
GO
CREATE SCHEMA dwm;
GO
CREATE SCHEMA app;
GO
CREATE TABLE till (id int, day date, store int, product int, quantity int);
INSERT till
SELECT value, DATEADD(day, value % 14, '2024-03-01'), value % 5 + 1, value * value % 11 % 6 + 1,
       value * 7 % 9 + value % 14 / 4 + value % 5 + 1
FROM GENERATE_SERIES(1, 6000);

CREATE TABLE ods.stores (id int PRIMARY KEY, city nvarchar(40), region nvarchar(20));
INSERT ods.stores VALUES (1, N'Lübeck', N'North'), (2, N'Bergen', N'North'), (3, N'Brugge', N'West'),
  (4, N'Tallinn', N'East'), (5, N'上海', N'East');

CREATE TABLE ods.products (id int PRIMARY KEY, name nvarchar(40), price decimal(9, 2));
INSERT ods.products VALUES (1, N'Salt', 1.20), (2, N'Herring', 4.80), (3, N'Wax', 7.50),
  (4, N'Amber', 19.00), (5, N'Linen', 12.40), (6, N'Tea', 6.10);

CREATE TABLE ods.sales (id int NOT NULL, day date, store int, product int, quantity int)
WITH (DISTRIBUTION = HASH (id), PARTITION (day RANGE RIGHT FOR VALUES ('2024-03-02', '2024-03-08')));
CREATE STATISTICS by_quantity ON till (quantity);

CREATE TABLE ods.returns (id int, product int, quantity int, refund int);
INSERT ods.returns SELECT value, value % 7 + 1, value % 3 + 1, value * 6 FROM GENERATE_SERIES(1, 1400);

CREATE TABLE dwd.sales (
  id int, day date, city nvarchar(40), region nvarchar(20), product nvarchar(40), quantity int,
  amount decimal(18, 2));
CREATE TABLE dwd.returns (id int, name nvarchar(40), unit_refund int);
CREATE TABLE dwd.unknown_returns (id int, product int);
CREATE TABLE dwm.city_days (day date, city nvarchar(40), revenue decimal(18, 2), orders int);
CREATE TABLE dwm.product_days (day date, product nvarchar(40), revenue decimal(18, 2));
CREATE TABLE app.top_cities (city nvarchar(40), revenue decimal(18, 2));
CREATE TABLE app.trend (day date, revenue decimal(18, 2));
CREATE TABLE package_log (said nvarchar(100));

EXEC sp_addextendedproperty 'MS_Description', N'Each line of a receipt, as the tills send it',
  'SCHEMA', 'ods', 'TABLE', 'sales';
EXEC sp_addextendedproperty 'MS_Description', N'门店维度表', 'SCHEMA', 'ods', 'TABLE', 'stores';
EXEC sp_addextendedproperty 'MS_Description', N'Sales with their store, product and amount',
  'SCHEMA', 'dwd', 'TABLE', 'sales';
EXEC sp_addextendedproperty 'MS_Description', N'Quantity times price, 含税金额',
  'SCHEMA', 'dwd', 'TABLE', 'sales', 'COLUMN', 'amount';
