// Those of the ids that have members by isA facts, with every concept below them that has members or is a type.
UNWIND $ids AS id
MATCH (:KgEntity {kg_id: id})<-[:{{kinds}}*0..10]-(concept:KgEntity)
WITH DISTINCT concept WHERE concept.kg_id IN $types OR EXISTS { (concept)<-[:{{kinds}}]-() }
RETURN collect(concept.kg_id)
