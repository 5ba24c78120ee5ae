// How many nodes have no label.
MATCH (n) WHERE size(labels(n)) = 0 RETURN count(n)
