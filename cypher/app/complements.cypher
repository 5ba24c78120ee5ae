// What is bought with an item.
// An id may be a number, which JavaScript sends as a float.
WITH toString(CASE WHEN $id = round(toFloatOrNull($id)) THEN toInteger($id) ELSE $id END) AS asked
MATCH (:KgEntity {kg_id: asked})-[r:KG_COMPLEMENT]->(n)
RETURN n.kg_id AS id, n.name AS name, r.kg_score AS score, r.kg_buyers AS buyers ORDER BY score DESC, id LIMIT 10
