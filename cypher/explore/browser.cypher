// For Neo4j Browser: some entities, and the facts among them.
MATCH (n:KgEntity) WHERE n.kg_id IN {{ids}}
OPTIONAL MATCH (n)-[r]->(m:KgEntity) WHERE m.kg_id IN {{ids}} AND {{fact r}}
RETURN n, r, m
