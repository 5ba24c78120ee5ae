// Nothing: takes kgneo's marks off a batch of adopted nodes.
MATCH (n:KgEntity) WHERE {{releasable n}}
WITH n LIMIT $limit
CALL (n) { MATCH (n)-[r:KG_SIMILAR|KG_PATH|KG_MENTIONS]-() DELETE r }
REMOVE n:KgEntity, n.kg_id, n.kg_label, n.kg_names, n.kg_words, n.kg_pagerank, n.kg_degree, n.kg_claims
