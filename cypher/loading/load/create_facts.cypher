// Whether an entity was missing. Creates facts from columns of places in $ids, $types, $sources and $properties.
CALL () {
  UNWIND $ids AS id
  MATCH (n:KgEntity {kg_id: id})
  RETURN collect(n) AS nodes
}
CALL (nodes) {
  WITH nodes WHERE size(nodes) = size($ids)
  UNWIND range(0, size($heads) - 1) AS at
  WITH nodes[$heads[at]] AS head, nodes[$tails[at]] AS tail, at
  CREATE (head)-[r:$($types[$kinds[at]]) {kg_sources: $sources[$extras[at]]}]->(tail)
  WITH r, at WHERE $properties[$extras[at]] IS NOT NULL
  SET r = $properties[$extras[at]]
}
RETURN size(nodes) <> size($ids) AS missed
