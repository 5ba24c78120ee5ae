// [entity, text] for the documents of these entities.
UNWIND $ids AS id
MATCH (document:KgDocument {kg_entity: id}) RETURN collect([id, document.kg_text])
