// Nothing: the index that lists topics by heat.
CREATE INDEX kg_topic_heat IF NOT EXISTS FOR (n:KgTopic) ON n.kg_heat
