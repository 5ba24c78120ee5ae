// An entity's name, description and types, with up to 50 of the facts that leave it.
// An id may be a number, which JavaScript sends as a float.
WITH toString(CASE WHEN $id = round(toFloatOrNull($id)) THEN toInteger($id) ELSE $id END) AS asked
MATCH (n:KgEntity {kg_id: asked})
RETURN n.name AS name, n.description AS description, [one IN labels(n) WHERE one <> 'KgEntity'] AS types, COLLECT {
  MATCH (n)-[r]->(m:KgEntity) WHERE NOT type(r) STARTS WITH 'KG_'
  RETURN DISTINCT {relation: type(r), id: m.kg_id, name: m.name} LIMIT 50
} AS facts
