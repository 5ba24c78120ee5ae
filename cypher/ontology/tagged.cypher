// The items that a mined concept tags, the most clicked first.
MATCH (n:KgEntity)-[r:KG_TAGGED]->(:KgConcept {kg_id: $id})
WITH n ORDER BY r.kg_users DESC, n.kg_id LIMIT 100
RETURN collect(n.kg_id)
