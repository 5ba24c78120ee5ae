// One list of the values that a query returns, each of which may be a list itself.
reduce(flat = [], listed IN COLLECT { {{match}} RETURN {{value}} } | flat + coalesce(listed, []))
