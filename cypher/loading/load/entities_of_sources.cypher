// The ids of the entities that any of these sources mentions.
MATCH (n:KgEntity) WHERE any(source IN n.kg_sources WHERE source IN $sources)
RETURN collect(n.kg_id)
