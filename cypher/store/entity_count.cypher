// The number of entities.
MATCH (n:KgEntity) RETURN count(n)
