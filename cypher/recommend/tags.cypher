// [item, concept's id, concept's name] for the mined concepts and events that tag some items.
UNWIND $ids AS id
MATCH (:KgEntity {kg_id: id})-[:KG_TAGGED]->(concept)
RETURN collect([id, concept.kg_id, concept.kg_name])
