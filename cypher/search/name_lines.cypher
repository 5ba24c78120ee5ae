// The indexed names of each of the first entities that match a full-text query.
CALL db.index.fulltext.queryNodes('kg_text', $text, {limit: $limit}) YIELD node
RETURN collect(node.kg_names)
