CREATE TABLE notes (id serial PRIMARY KEY, body jsonb, marks int[], took interval);
INSERT INTO notes (body, marks, took) VALUES ('{"a": 1}', ARRAY[1, 2], INTERVAL '1 day 2 hours');
COMMENT ON TABLE notes IS 'Jotted down';
CREATE VIEW firsts AS SELECT marks[1] AS mark FROM notes;
CREATE FOREIGN TABLE far (n int, ds text) SERVER odps_server OPTIONS (project_name 'kontor', table_name 'days');
CREATE SERVER folder FOREIGN DATA WRAPPER lake_fdw OPTIONS (location 'https://files.example/lake');
