// Nothing: deletes entities with their documents.
UNWIND $rows AS id
MATCH (n:KgEntity {kg_id: id})
OPTIONAL MATCH (document:KgDocument {kg_entity: id})
DETACH DELETE n, document
