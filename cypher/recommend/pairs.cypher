// [id, name, score, bought together, bought instead, buyers, variant] for an item's stored complements or substitutes.
MATCH (:KgEntity {kg_id: $id})-[r:{{kind}}]->(n) WHERE {{filter}}
WITH r, n ORDER BY r.kg_score DESC, n.kg_id LIMIT $k
RETURN collect([n.kg_id, {{name n}}, r.kg_score, r.kg_together, r.kg_instead, r.kg_buyers, r.kg_variant])
