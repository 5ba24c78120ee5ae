// The internal ids of all entities.
MATCH (n:KgEntity) RETURN collect(id(n))
