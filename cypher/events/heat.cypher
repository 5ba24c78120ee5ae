// Nothing: gives heat to the entities in $ids, and takes it from all others.
CALL () { MATCH (n:KgEntity) WHERE n.kg_heat IS NOT NULL REMOVE n.kg_heat, n.kg_trend }
UNWIND range(0, size($ids) - 1) AS at
MATCH (n:KgEntity {kg_id: $ids[at]})
SET n.kg_heat = $heat[at], n.kg_trend = $trends[at]
