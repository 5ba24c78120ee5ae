// [concept, parent, weight] for the isA facts of some concepts.
UNWIND $ids AS id
MATCH (:KgEntity {kg_id: id})-[r]->(parent:KgEntity) WHERE type(r) IN $isa
WITH id, parent, type(r) AS kind, max({{weight r}}) AS weight
RETURN collect([id, parent.kg_id, weight])
