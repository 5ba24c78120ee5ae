// The labels and properties of the next entities, in the order of their ids.
MATCH (n:KgEntity) WHERE n.kg_id > $after
WITH n ORDER BY n.kg_id LIMIT $limit
RETURN collect([labels(n), properties(n)])
