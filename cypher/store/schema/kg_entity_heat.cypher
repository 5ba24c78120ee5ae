// Nothing: the index that lists entities by heat.
CREATE INDEX kg_entity_heat IF NOT EXISTS FOR (n:KgEntity) ON n.kg_heat
