// Those of the ids that a load made, and that have no loaded value, fact or document.
UNWIND $ids AS id MATCH (n:KgEntity {kg_id: id})
WHERE NOT 0 IN n.kg_sources AND n.kg_claims IS NULL
  AND NOT EXISTS { (n)-[r]-() WHERE {{fact r}} } AND NOT EXISTS { (:KgDocument {kg_entity: id}) }
RETURN collect(id)
