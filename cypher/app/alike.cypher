// An item's nearest by its properties, with each property's part of the score.
// An id may be a number, which JavaScript sends as a float.
WITH toString(CASE WHEN $id = round(toFloatOrNull($id)) THEN toInteger($id) ELSE $id END) AS asked
MATCH (:KgEntity {kg_id: asked})-[r:KG_ALIKE]->(n)
RETURN n.kg_id AS id, n.name AS name, r.kg_score AS score, r.kg_properties AS properties, r.kg_parts AS parts
ORDER BY score DESC, id
