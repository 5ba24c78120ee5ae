// The properties of some nodes with a label, leaving out loaded entities.
MATCH (n:$($label)) WHERE NOT n:KgEntity OR n.kg_label IS NOT NULL
WITH n LIMIT $limit
RETURN collect(properties(n))
