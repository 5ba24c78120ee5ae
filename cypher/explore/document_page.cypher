// The next documents, as [key, entity, text, indexed words, [[mentioned entity, count]]].
MATCH (document:KgDocument) WHERE document.kg_key > $after
WITH document ORDER BY document.kg_key LIMIT $limit
RETURN collect([
  document.kg_key, document.kg_entity, document.kg_text, document.kg_words,
  [(document)-[r:KG_MENTIONS]->(n) | [n.kg_id, r.kg_count]]
])
