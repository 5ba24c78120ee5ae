// The entities with a name or alias. $key is the name in lower case, with no spaces, accents or punctuation.
MATCH (name:KgName {kg_key: $key})
UNWIND name.kg_ids[..50] AS id
MATCH (n:KgEntity {kg_id: id})
RETURN id, n.name AS name, n.description AS description ORDER BY n.kg_degree DESC, id LIMIT 10
