// The internal ids of the other entities that pass the filter and best match a full-text query.
CALL db.index.fulltext.queryNodes('kg_text', $text, {limit: $depth}) YIELD node AS n, score
WITH n, score WHERE n:KgEntity AND id(n) <> $node AND {{filter}}
WITH n ORDER BY score DESC, n.kg_id LIMIT $limit
RETURN collect(id(n))
