// Nothing: deletes those derived models.
UNWIND $ids AS at MATCH (n:KgModel) WHERE id(n) = at DELETE n
