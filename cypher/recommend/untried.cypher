// Those of the ids that no user had acted on at the last build. High internal ids first.
UNWIND $ids AS id MATCH (n:KgEntity {kg_id: id}) WHERE NOT EXISTS { (n)<-[:KG_ACTED_ON]-() }
WITH n ORDER BY id(n) DESC
RETURN collect(n.kg_id)
