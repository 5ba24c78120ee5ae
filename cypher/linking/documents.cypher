// [entity, the start of a document] for these entities.
UNWIND $ids AS id
MATCH (document:KgDocument {kg_entity: id}) RETURN collect([id, left(document.kg_text, $characters)])
