// For each direction and type: how many facts pass the filter, and [id, name, properties] for the best k.
MATCH (subject:KgEntity {kg_id: $id})-[r]-(n:KgEntity) WHERE {{fact r}} AND {{trusted r}} AND {{filter}}
WITH startNode(r) <> subject AS inverse, r, n ORDER BY {{degree n}} DESC, n.kg_id
WITH inverse, type(r) AS kind, collect([n, r]) AS ends
RETURN inverse, kind, size(ends), [end IN ends[..$k] | [end[0].kg_id, [n IN [end[0]] | {{name n}}][0], properties(end[1])]]
