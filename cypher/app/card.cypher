// An entity's name, description and types, with up to 50 of the facts that leave it.
MATCH (n:KgEntity {kg_id: $id})
RETURN n.name AS name, n.description AS description, [one IN labels(n) WHERE one <> 'KgEntity'] AS types, COLLECT {
  MATCH (n)-[r]->(m:KgEntity) WHERE NOT type(r) STARTS WITH 'KG_'
  RETURN DISTINCT {relation: type(r), id: m.kg_id, name: m.name} LIMIT 50
} AS facts
