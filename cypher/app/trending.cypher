// The hottest items.
MATCH (n:KgEntity) WHERE n.kg_heat > 0
WITH n ORDER BY n.kg_heat DESC LIMIT 10
RETURN n.kg_id AS id, n.name AS name, n.kg_heat AS heat, n.kg_trend AS trend
