// Hot topics, with their concepts and hottest items.
MATCH (topic:KgTopic) WITH topic ORDER BY topic.kg_heat DESC LIMIT 4
CALL (topic) {
  MATCH path = (topic)<-[:KG_PART_OF]-(concept) RETURN path ORDER BY concept.kg_heat DESC LIMIT 4
  UNION
  MATCH path = (topic)<-[:KG_IN_TOPIC]-(item) WHERE item.kg_id IN topic.kg_items[..3] RETURN path
}
RETURN path
