// The weight of each entity's memberships, in the order given.
UNWIND $nodes AS node
MATCH (n) WHERE id(n) = node
CALL (n) {
  MATCH (n)-[r]-(m:KgEntity) WHERE {{fact r}}
  WITH type(r) AS kind, startNode(r) = n AS outgoing, m, max({{weight r}}) AS weight
  RETURN sum(CASE WHEN NOT kind IN $isa THEN 1 WHEN outgoing THEN weight ELSE 0 END) AS facts
}
RETURN collect(facts + size(labels(n)) - 1)
