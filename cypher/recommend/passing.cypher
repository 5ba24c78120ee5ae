// The ids of the best connected entities that pass the filter, with their degrees.
MATCH (n:KgEntity) WHERE {{filter}}
WITH n.kg_id AS id, {{degree n}} AS degree ORDER BY degree DESC, id LIMIT $limit
RETURN collect([id, degree])
