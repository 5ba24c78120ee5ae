// For each direction and type: how many facts pass the filter, and [id, name, properties of its facts] for the best k
// far ends. Of parallel relationships, those with no properties of their own add nothing to the others.
MATCH (subject:KgEntity {kg_id: $id})-[r]-(n:KgEntity) WHERE {{fact r}} AND {{trusted r}} AND {{filter}}
WITH startNode(r) <> subject AS inverse, type(r) AS kind, n, collect(r) AS parallel
WITH inverse, kind, n, parallel[..1] AS first,
     [r IN parallel WHERE size(parallel) > 1 AND any(key IN keys(r) WHERE NOT key STARTS WITH 'kg_')] AS detailed
WITH inverse, kind, n, CASE WHEN detailed = [] THEN first ELSE detailed END AS facts ORDER BY {{degree n}} DESC, n.kg_id
WITH inverse, kind, sum(size(facts)) AS total, collect([n, facts]) AS ends
RETURN inverse, kind, total,
       [end IN ends[..$k] | [end[0].kg_id, [n IN [end[0]] | {{name n}}][0], [r IN end[1][..$k] | properties(r)]]]
