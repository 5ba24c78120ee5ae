// Binds n to a few entities of a type.
MATCH (n:{{label}}) WHERE n:KgEntity WITH n LIMIT $limit
