// A user's list from `recommend --all`, with reasons, less what they have acted on since.
// An id may be a number, which JavaScript sends as a float.
WITH toString(CASE WHEN $user = round(toFloatOrNull($user)) THEN toInteger($user) ELSE $user END) AS asked
MATCH (user:KgUser {kg_id: asked})-[r:KG_RECOMMENDED]->(n)
WHERE NOT EXISTS { (user)-[acted:KG_ACTED_ON]->(n) WHERE acted.kg_count > coalesce(r.kg_count, 0) }
  AND NOT EXISTS { (:KgEvent {kg_user: asked, kg_item: n.kg_id}) }
RETURN n.kg_id AS id, n.name AS name, r.kg_score AS score, r.kg_reasons AS reasons ORDER BY r.kg_rank
