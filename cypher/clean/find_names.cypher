// The internal ids of the name index's entries.
MATCH (n:KgName) RETURN collect(id(n))
