// Whether an entity was missing. Creates similarities from columns of places in $ids.
CALL () {
  UNWIND $ids AS id
  MATCH (n:KgEntity {kg_id: id})
  RETURN collect(n) AS nodes
}
CALL (nodes) {
  WITH nodes WHERE size(nodes) = size($ids)
  UNWIND range(0, size($heads) - 1) AS at
  WITH nodes[$heads[at]] AS head, nodes[$tails[at]] AS tail, at
  CREATE (head)-[:KG_SIMILAR {kg_score: $scores[at]}]->(tail)
}
RETURN size(nodes) <> size($ids) AS missed
