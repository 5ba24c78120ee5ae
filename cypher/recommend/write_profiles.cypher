// Nothing: replaces users' interests with rows of [user, [[id, whether it is a mined concept, kind, weight]]].
UNWIND $rows AS row
MATCH (user:KgUser {kg_id: row[0]})
CALL (user) { MATCH (user)-[old:KG_INTERESTED_IN]->() DELETE old }
UNWIND row[1] AS interest
CALL (interest) {
  MATCH (n:KgEntity {kg_id: interest[0]}) WHERE NOT interest[1] RETURN n
  UNION ALL
  MATCH (n:KgConcept {kg_id: interest[0]}) WHERE interest[1] RETURN n
}
CREATE (user)-[:KG_INTERESTED_IN {kg_kind: interest[2], kg_weight: interest[3]}]->(n)
