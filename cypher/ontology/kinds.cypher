// For each entity, its labels and its isA parents.
UNWIND $ids AS id
MATCH (n:KgEntity {kg_id: id})
RETURN collect(labels(n) + COLLECT { MATCH (n)-[r]->(parent:KgEntity) WHERE type(r) IN $isa RETURN DISTINCT parent.kg_id })
