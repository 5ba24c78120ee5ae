// Each property name, with the number of entities that have it.
MATCH (n:KgEntity)
UNWIND keys(n) AS key
RETURN key, count(*)
