// Each entity's concepts by isA facts.
UNWIND $ids AS id
MATCH (:KgEntity {kg_id: id})-[r]->(concept:KgEntity) WHERE type(r) IN $isa
RETURN id, collect(DISTINCT concept.kg_id)
