// The internal ids of the entities that `build` found most similar to one.
MATCH (n)-[r:KG_SIMILAR]->(other:KgEntity) WHERE id(n) = $node
WITH other ORDER BY r.kg_score DESC, other.kg_id
RETURN collect(id(other))
