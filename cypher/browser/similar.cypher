// Similar entities: the closest pairs by shared neighbours.
MATCH (a:KgEntity)-[r:KG_SIMILAR]->(b) WHERE a.kg_degree > 3 AND a.kg_id < b.kg_id
RETURN a.name AS entity, b.name AS similar, round(r.kg_score, 2) AS jaccard ORDER BY jaccard DESC LIMIT 25
