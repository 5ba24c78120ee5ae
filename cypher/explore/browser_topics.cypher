// For Neo4j Browser: some topics, with their concepts and hottest items.
MATCH (topic:KgTopic) WHERE topic.kg_id IN {{ids}}
OPTIONAL MATCH (topic)<-[r:KG_PART_OF|KG_IN_TOPIC]-(n) WHERE n:KgConcept OR n.kg_id IN topic.kg_items
RETURN topic, r, n
