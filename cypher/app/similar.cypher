// An entity's nearest by the Jaccard similarity of neighbours.
// An id may be a number, which JavaScript sends as a float.
WITH toString(CASE WHEN $id = round(toFloatOrNull($id)) THEN toInteger($id) ELSE $id END) AS asked
MATCH (:KgEntity {kg_id: asked})-[r:KG_SIMILAR]->(n)
RETURN n.kg_id AS id, n.name AS name, r.kg_score AS score ORDER BY score DESC, id
