// Nothing: shuts out every earlier writer, and creates the graph's header on first use.
MATCH (fence:KgLock {kg_key: 'fence'})
SET fence.kg_token = $token, fence.kg_step = 0
MERGE (graph:KgGraph)
ON CREATE SET graph.kg_format = $format, graph.kg_version = $token
