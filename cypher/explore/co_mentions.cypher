// [internal id, shared documents, all its documents' number] for what is most often mentioned with an entity.
MATCH (source)<-[:KG_MENTIONS]-(document) WHERE id(source) = $node
WITH source, document LIMIT 5000
MATCH (document)-[:KG_MENTIONS]->(n:KgEntity) WHERE n <> source
WITH n, collect(id(document)) AS shared WHERE {{filter}}
WITH n, shared ORDER BY size(shared) DESC, n.kg_id LIMIT $limit
RETURN collect([id(n), shared, COUNT { (n)<-[:KG_MENTIONS]-() }])
