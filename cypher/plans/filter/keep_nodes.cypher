// Those of the internal ids that pass the filter, in their order.
UNWIND $nodes AS node
MATCH (n:KgEntity) WHERE id(n) = node AND {{filter}}
RETURN collect(node)
