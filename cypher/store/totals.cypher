// The weight of all memberships that facts give, and [label, size] for every label of an entity.
// A fact puts each end in a concept, except that an isA fact does so for its head alone.
CALL () {
  MATCH (:KgEntity)-[r]->(:KgEntity) WHERE {{fact r}}
  RETURN sum(CASE WHEN type(r) IN $isa THEN {{weight r}} ELSE 2 END) AS facts
}
CALL () {
  MATCH (n:KgEntity) UNWIND labels(n) AS label
  WITH label, count(*) AS size RETURN collect([label, size]) AS labels
}
RETURN facts, labels
