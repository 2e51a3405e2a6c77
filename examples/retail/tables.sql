-- It only defines, so it runs once and not for each date.
CREATE SCHEMA ods;
GO
CREATE SCHEMA dwd;
GO
CREATE SCHEMA dwm;
GO
CREATE SCHEMA app;
GO
CREATE TABLE ods.refunds (order_id int NOT NULL, refunded_on date NOT NULL, amount decimal(9, 2) NOT NULL);
CREATE TABLE dwm.city_day (day date NOT NULL, city nvarchar(40) NOT NULL, orders int NOT NULL, revenue decimal(12, 2) NOT NULL);
CREATE TABLE app.city_ranking (place int NOT NULL, city nvarchar(40) NOT NULL, revenue decimal(12, 2) NOT NULL, size nvarchar(5) NOT NULL);
