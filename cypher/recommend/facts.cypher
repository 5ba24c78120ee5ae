// For each entity: id, labels, properties, and [type, inverse, other's id, whether that is an item] for its facts.
// The types are written out, so that a popular item's users are not read.
UNWIND $ids AS id
MATCH (n:KgEntity {kg_id: id})
CALL (n) {
  CALL (n) {
    MATCH (n)-[r{{kinds}}]-(m:KgEntity) WHERE {{fact r}} AND {{trusted r}}
    RETURN DISTINCT type(r) AS kind, endNode(r) = n AS inverse, m LIMIT $limit
  }
  RETURN collect([kind, inverse, m.kg_id, any(label IN labels(m) WHERE label IN $labels)]) AS facts
}
RETURN collect([labels(n), n {.*, kg_claims: null, kg_names: null, kg_words: null, kg_vector: null}, facts])
