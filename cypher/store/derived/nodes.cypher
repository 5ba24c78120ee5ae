// The properties of every node with one of kgneo's labels.
MATCH (n:{{label}}) RETURN collect(properties(n))
