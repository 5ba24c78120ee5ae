// Two lists: internal ids, and degrees.
UNWIND $nodes AS node
MATCH (n) WHERE id(n) = node
RETURN collect(node), collect({{degree n}})
