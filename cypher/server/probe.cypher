// One node, if there is any: it shows that the store can be read.
MATCH (n) RETURN n LIMIT 1
