// [pair number, head, type, tail, head's name, tail's name] for the facts that join pairs of internal ids.
UNWIND range(0, size($pairs) - 1) AS at
MATCH (a) WHERE id(a) = $pairs[at][0]
MATCH (b) WHERE id(b) = $pairs[at][1]
CALL (a, b) { MATCH (a)-[r]-(b) WHERE {{fact r}} AND {{trusted r}} RETURN r }
WITH DISTINCT at, type(r) AS kind, startNode(r) AS head, endNode(r) AS tail
RETURN collect([at, head.kg_id, kind, tail.kg_id, {{name head}}, {{name tail}}])
