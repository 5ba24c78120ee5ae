// Nothing: gives a batch of such nodes an id.
MATCH (n:KgEntity) WHERE n.kg_id IS NULL WITH n LIMIT $limit SET n.kg_id = randomUUID()
