// Nothing: makes plain nodes of those entities.
UNWIND $ids AS at MATCH (n) WHERE id(n) = at AND (n:KgEntity OR n.kg_label IS NOT NULL)
REMOVE n:KgEntity, n.kg_id, n.kg_label, n.kg_sources, n.kg_claims, n.kg_pagerank, n.kg_degree, n.kg_names, n.kg_words
