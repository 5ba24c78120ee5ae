// [internal id, neighbours] for those of the entities that have any. A neighbour repeats for each fact.
UNWIND $nodes AS node
MATCH (n)-[r]-(m:KgEntity) WHERE id(n) = node AND {{fact r}} AND {{trusted r}} AND m <> n
WITH node, collect(id(m)) AS ends
RETURN collect([node, ends])
