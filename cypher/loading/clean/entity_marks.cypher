// Nothing: makes plain nodes of those entities. A loaded one keeps its id, which no other property holds.
UNWIND $ids AS at MATCH (n) WHERE id(n) = at AND (n:KgEntity OR n.kg_label IS NOT NULL)
FOREACH (loaded IN CASE WHEN n.kg_label IS NULL THEN [n] END |
  SET loaded.loaded_id = coalesce(loaded.loaded_id, loaded.kg_id))
REMOVE n:KgEntity, n.kg_id, n.kg_label, n.kg_sources, n.kg_claims, n.kg_pagerank, n.kg_degree, n.kg_names, n.kg_words
