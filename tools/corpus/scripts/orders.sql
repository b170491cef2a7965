CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, item TEXT, price REAL);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 25000)
INSERT INTO orders SELECT i, i * 7919 % 1009, 'item-' || (i * 104729 % 5003), i * 31 % 997 / 10.0 FROM n;
CREATE INDEX by_item ON orders(item);
SELECT customer, count(*), sum(price) FROM orders GROUP BY customer ORDER BY 3 DESC LIMIT 10;
SELECT count(*) FROM orders a JOIN orders b USING (item) WHERE a.price < b.price;
UPDATE orders SET price = price * 1.1 WHERE item LIKE '%7%';
