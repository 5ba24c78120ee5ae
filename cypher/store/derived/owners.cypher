// The ids of the nodes that have a relationship of one type.
MATCH (head)-[:{{kind}}]->() RETURN collect(DISTINCT head.kg_id)
