// How many documents mention an entity and, if wanted, [document, indexed words] for them.
MATCH (source)<-[:KG_MENTIONS]-(document) WHERE id(source) = $node
WITH document LIMIT 5000
RETURN count(*), collect(CASE WHEN $wanted THEN [id(document), document.kg_words] END)
