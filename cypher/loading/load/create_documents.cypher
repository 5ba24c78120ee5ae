// Nothing: creates documents from rows of [key, entity, text, indexed words, source].
UNWIND $rows AS row
CREATE (:KgDocument {kg_key: row[0], kg_entity: row[1], kg_text: row[2], kg_words: row[3], kg_sources: [row[4]]})
