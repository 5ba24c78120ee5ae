// An entity's nearest by the Jaccard similarity of neighbours.
MATCH (:KgEntity {kg_id: $id})-[r:KG_SIMILAR]->(n)
RETURN n.kg_id AS id, n.name AS name, r.kg_score AS score ORDER BY score DESC, id
