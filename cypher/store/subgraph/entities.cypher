// [internal id, labels, properties] for each entity.
UNWIND $nodes AS node
MATCH (n:KgEntity) WHERE id(n) = node
RETURN collect([node, labels(n), n {.*, kg_claims: null, kg_names: null}])
