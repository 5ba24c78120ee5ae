// The names of all indexes.
SHOW INDEXES YIELD name RETURN collect(name)
