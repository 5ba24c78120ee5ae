// [child, parent] for every isA fact.
MATCH (child:KgEntity)-[r]->(parent:KgEntity) WHERE type(r) IN $isa
RETURN collect(DISTINCT [child.kg_id, parent.kg_id])
