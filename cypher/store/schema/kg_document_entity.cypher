// Nothing: the index from an entity's id to its documents.
CREATE INDEX kg_document_entity IF NOT EXISTS FOR (n:KgDocument) ON n.kg_entity
