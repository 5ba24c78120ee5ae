// Nothing: deletes those entries.
UNWIND $ids AS at MATCH (n:KgName) WHERE id(n) = at DETACH DELETE n
