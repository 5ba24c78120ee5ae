// The hottest topics, each with its users over the last periods and the ids of its hottest items.
MATCH (topic:KgTopic) WHERE topic.kg_heat >= 0
WITH topic ORDER BY topic.kg_heat DESC LIMIT 10
RETURN topic.kg_id AS id, topic.kg_name AS name, topic.kg_heat AS heat, topic.kg_history AS history, topic.kg_items AS items
