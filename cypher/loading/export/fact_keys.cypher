// The names of the properties that facts have, for each type and list of sources.
MATCH (:KgEntity)-[r]->(:KgEntity) WHERE {{fact r}}
UNWIND keys(r) AS key RETURN type(r), coalesce(r.kg_sources, [0]), collect(DISTINCT key)
