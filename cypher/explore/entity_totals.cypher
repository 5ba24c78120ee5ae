// The weight of each entity's memberships, in the order given.
UNWIND $nodes AS node
MATCH (n) WHERE id(n) = node
CALL (n) {
  MATCH (n)-[r]-(:KgEntity) WHERE {{fact r}}
  RETURN sum(CASE WHEN NOT type(r) IN $isa THEN 1 WHEN startNode(r) = n THEN {{weight r}} ELSE 0 END) AS facts
}
RETURN collect(facts + size(labels(n)) - 1)
