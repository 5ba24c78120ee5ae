// Four lists for the similarities that leave some nodes: internal ids, heads, tails and scores.
UNWIND $nodes AS node
MATCH (n)-[r:KG_SIMILAR]->(other) WHERE id(n) = node
RETURN collect(id(r)), collect(node), collect(id(other)), collect(coalesce(r.kg_score, 0))
