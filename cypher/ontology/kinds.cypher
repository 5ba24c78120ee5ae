// For each entity, its labels and its isA parents.
UNWIND $ids AS id
MATCH (n:KgEntity {kg_id: id})
RETURN collect(labels(n) + [(n)-[r]->(parent:KgEntity) WHERE type(r) IN $isa | parent.kg_id])
