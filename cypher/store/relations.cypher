// The names of all relations that were given any.
MATCH (relation:KgRelation) RETURN collect(properties(relation))
