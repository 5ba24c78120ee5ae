// [head, type, [[tail, its name]]] for the facts that leave some entities, with the best connected tails of each type.
UNWIND $ids AS id
MATCH (:KgEntity {kg_id: id})-[r]->(n:KgEntity) WHERE {{fact r}}
WITH DISTINCT id, type(r) AS kind, n ORDER BY {{degree n}} DESC, n.kg_id
WITH id, kind, collect(n)[..$limit] AS ends
RETURN collect([id, kind, [n IN ends | [n.kg_id, {{name n}}]]])
