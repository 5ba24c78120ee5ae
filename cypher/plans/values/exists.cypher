// Ends a query that has worked out a total.
RETURN total > 0 AS answer
