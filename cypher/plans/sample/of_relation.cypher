// Binds n to a few heads of a relation.
MATCH (n)-[:{{relationship}}]->() WHERE n:KgEntity WITH DISTINCT n LIMIT $limit
