CREATE TABLE customers (customer_id int PRIMARY KEY, name varchar(40) NOT NULL, city varchar(40) NOT NULL);
CREATE TABLE orders (
  order_id int PRIMARY KEY,
  customer_id int REFERENCES customers,
  ordered_on date NOT NULL,
  status varchar(10) NOT NULL,
  amount numeric(9, 2) NOT NULL,
  changed_at timestamptz NOT NULL
);

INSERT INTO customers VALUES (1, 'Harbour Café', 'Bremen'), (2, 'North Bakery', 'Visby'), (3, 'Hill School', 'Bremen');
INSERT INTO orders VALUES
  (1, 1, '2024-02-28', 'paid', 120.00, '2024-02-28 09:00Z'),
  (2, 2, '2024-02-28', 'paid', 35.00, '2024-02-28 11:30Z'),
  (3, 3, '2024-02-28', 'cancelled', 80.00, '2024-02-28 15:00Z'),
  (4, 1, '2024-02-29', 'paid', 62.50, '2024-02-29 08:15Z'),
  (5, 2, '2024-02-29', 'paid', 21.00, '2024-02-29 17:45Z');
