// Entities with a name that starts with $key, folded as for look_up: the best connected of the first hundred names.
MATCH (name:KgName) WHERE name.kg_key STARTS WITH $key
WITH name ORDER BY name.kg_key LIMIT 100
UNWIND name.kg_ids[..5] AS id
WITH DISTINCT id
MATCH (n:KgEntity {kg_id: id})
RETURN id, n.name AS name, n.description AS description ORDER BY coalesce(n.kg_degree, 0) DESC, id LIMIT 10
