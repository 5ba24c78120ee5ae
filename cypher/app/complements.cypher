// What is bought with an item.
MATCH (:KgEntity {kg_id: $id})-[r:KG_COMPLEMENT]->(n)
RETURN n.kg_id AS id, n.name AS name, r.kg_score AS score, r.kg_buyers AS buyers ORDER BY score DESC, id LIMIT 10
