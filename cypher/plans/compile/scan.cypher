// Binds a variable to all entities of a label.
MATCH ({{n}}:{{label}})
