// For each entity: internal id, labels, properties, [type, count, far ends] out and in, and its documents.
// The counts are T(e, r) and H(r, e).
UNWIND $ids AS id
MATCH (n:KgEntity {kg_id: id})
RETURN collect([
  id(n), labels(n), n {.*, kg_claims: null},
  COLLECT {
    MATCH (n)-[r]->(m:KgEntity)
    WITH type(r) AS kind, collect(DISTINCT id(m)) AS ends WHERE NOT kind STARTS WITH 'KG_'
    RETURN [kind, size(ends), ends[..$hub]]
  },
  COLLECT {
    MATCH (n)<-[r]-(m:KgEntity)
    WITH type(r) AS kind, collect(DISTINCT id(m)) AS ends WHERE NOT kind STARTS WITH 'KG_'
    RETURN [kind, size(ends), ends[..$hub]]
  },
  COLLECT { MATCH (document:KgDocument {kg_entity: id}) RETURN left(document.kg_text, $characters) LIMIT 5 }
])
