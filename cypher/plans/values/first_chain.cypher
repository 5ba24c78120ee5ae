// The list of facts that the first match gives, or an empty one.
coalesce(head(COLLECT { {{match}} RETURN {{chain}} LIMIT 1 }), [])
