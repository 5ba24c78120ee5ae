// A user's list from `recommend --all`, with reasons, less what they have acted on since.
MATCH (user:KgUser {kg_id: $user})-[r:KG_RECOMMENDED]->(n)
WHERE NOT EXISTS { (user)-[:KG_ACTED_ON]->(n) } AND NOT EXISTS { (:KgEvent {kg_user: $user, kg_item: n.kg_id}) }
RETURN n.kg_id AS id, n.name AS name, r.kg_score AS score, r.kg_reasons AS reasons ORDER BY r.kg_rank
