// [id, name, degree] for entities with a name that starts with $key: the best connected of the first names.
MATCH (name:KgName) WHERE name.kg_key STARTS WITH $key
WITH name ORDER BY name.kg_key LIMIT $names
UNWIND name.kg_ids[..20] AS id
WITH id, max(name.kg_key = $key) AS whole
MATCH (n:KgEntity {kg_id: id}) WHERE {{filter}}
WITH n, whole, {{degree n}} AS degree ORDER BY whole DESC, degree DESC, id LIMIT $k
RETURN collect([n.kg_id, {{name n}}, degree])
