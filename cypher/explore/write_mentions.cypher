// Nothing: replaces documents' mentions with rows of [key, [[entity, count]]].
UNWIND $rows AS row
MATCH (document:KgDocument {kg_key: row[0]})
CALL (document) { MATCH (document)-[old:KG_MENTIONS]->() DELETE old }
UNWIND row[1] AS mention
MATCH (n:KgEntity {kg_id: mention[0]})
CREATE (document)-[:KG_MENTIONS {kg_count: mention[1]}]->(n)
