// Those of the ids that only one source mentions, and that have no facts.
UNWIND $ids AS id MATCH (n:KgEntity {kg_id: id})
WHERE n.kg_sources = [$source] AND NOT EXISTS { (n)-[r]-() WHERE {{fact r}} }
RETURN collect(id)
