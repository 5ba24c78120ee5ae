// The next entries of the name index, as [key, ids].
MATCH (name:KgName) WHERE name.kg_key > $after
WITH name ORDER BY name.kg_key LIMIT $limit
RETURN collect([name.kg_key, name.kg_ids])
