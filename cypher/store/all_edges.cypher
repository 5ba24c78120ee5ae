// For each relationship type, its edges as head * 2^32 + tail, in internal ids.
MATCH (head)-[r]->(tail)
WITH type(r) AS kind, collect(id(head) * 4294967296 + id(tail)) AS edges
WHERE NOT kind STARTS WITH 'KG_'
RETURN kind, edges
