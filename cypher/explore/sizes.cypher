// Each entity's number of distinct neighbours, in the order given.
UNWIND $nodes AS node
MATCH (n) WHERE id(n) = node
CALL (n) { MATCH (n)-[r]-(m:KgEntity) WHERE {{fact r}} AND m <> n RETURN count(DISTINCT m) AS size }
RETURN collect(size)
