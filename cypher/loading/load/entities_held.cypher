// Those of the ids whose node has a relationship that was made outside kgneo.
UNWIND $ids AS id
MATCH (n:KgEntity {kg_id: id})
WHERE EXISTS { (n)-[r]-() WHERE {{fact r}} AND (r.kg_sources IS NULL OR 0 IN r.kg_sources) }
RETURN collect(id)
