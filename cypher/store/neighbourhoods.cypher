// For each entity: internal id, labels, properties, [type, count, far ends] out and in, and its documents.
// The counts are T(e, r) and H(r, e).
UNWIND $ids AS id
MATCH (n:KgEntity {kg_id: id})
CALL (n) {
  MATCH (n)-[r]->(m:KgEntity) WHERE {{trusted r}}
  WITH type(r) AS kind, collect(DISTINCT id(m)) AS ends WHERE NOT kind STARTS WITH 'KG_'
  RETURN collect([kind, size(ends), ends[..$hub]]) AS outgoing
}
CALL (n) {
  MATCH (n)<-[r]-(m:KgEntity) WHERE {{trusted r}}
  WITH type(r) AS kind, collect(DISTINCT id(m)) AS ends WHERE NOT kind STARTS WITH 'KG_'
  RETURN collect([kind, size(ends), ends[..$hub]]) AS incoming
}
CALL (id) {
  MATCH (document:KgDocument {kg_entity: id}) WITH document ORDER BY document.kg_key LIMIT 5
  RETURN collect(left(document.kg_text, $characters)) AS documents
}
RETURN collect([id(n), labels(n), n {.*, kg_claims: null}, outgoing, incoming, documents])
