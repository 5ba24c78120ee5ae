// Nothing: takes kgneo's marks off a batch of adopted nodes.
MATCH (n:KgEntity) WHERE {{releasable n}}
WITH n LIMIT $limit
CALL (n) { MATCH (n)-[r]-() WHERE NOT {{fact r}} DELETE r }
REMOVE n:KgEntity, n.kg_id, n.kg_label, n.kg_names, n.kg_words, n.kg_pagerank, n.kg_degree, n.kg_claims, n.kg_heat,
       n.kg_trend, n.kg_vector
