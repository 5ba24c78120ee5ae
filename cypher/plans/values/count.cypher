// Ends a query that has worked out a total.
RETURN total AS count
