// Nothing: removes those entities' derived properties.
UNWIND $ids AS at MATCH (n:KgEntity) WHERE id(n) = at
REMOVE n.kg_pagerank, n.kg_degree, n.kg_names, n.kg_words, n.kg_heat, n.kg_trend, n.kg_vector
