// The weight of all memberships that facts give, and [label, size] for every label of an entity.
// A fact puts each end in a concept, except that an isA fact does so for its head alone.
// Parallel relationships count once, with their greatest weight.
CALL () {
  MATCH (head:KgEntity)
  CALL (head) {
    MATCH (head)-[r]->(tail:KgEntity) WHERE {{fact r}}
    WITH type(r) AS kind, tail, max(CASE WHEN type(r) IN $isa THEN {{weight r}} ELSE 2 END) AS weight
    RETURN sum(weight) AS own
  }
  RETURN sum(own) AS facts
}
CALL () {
  MATCH (n:KgEntity) UNWIND labels(n) AS label
  WITH label, count(*) AS size RETURN collect([label, size]) AS labels
}
RETURN facts, labels
