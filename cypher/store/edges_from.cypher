// As all_edges, for the edges that leave some nodes.
UNWIND $nodes AS node
MATCH (head)-[r]->(tail) WHERE id(head) = node
WITH type(r) AS kind, collect(node * 4294967296 + id(tail)) AS edges
WHERE NOT kind STARTS WITH 'KG_'
RETURN kind, edges
