// An item's nearest by its properties, with each property's part of the score.
MATCH (:KgEntity {kg_id: $id})-[r:KG_ALIKE]->(n)
RETURN n.kg_id AS id, n.name AS name, r.kg_score AS score, r.kg_properties AS properties, r.kg_parts AS parts
ORDER BY score DESC, id
