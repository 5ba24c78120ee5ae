// [head, type, tail, internal id, properties] for every fact with one of these heads.
// Of equal relationships the loader takes the last listed, so those that a load gave come last.
UNWIND $ids AS id
MATCH (:KgEntity {kg_id: id})-[r]->(tail:KgEntity) WHERE {{fact r}}
WITH id, r, tail ORDER BY r.kg_sources IS NOT NULL
RETURN collect([id, type(r), tail.kg_id, id(r), properties(r)])
