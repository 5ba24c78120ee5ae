// How many entities have a type, and the internal ids of up to $hub of them.
RETURN COUNT { (:{{label}}) }, COLLECT { MATCH (n:{{label}}) WHERE n:KgEntity RETURN id(n) LIMIT $hub }
