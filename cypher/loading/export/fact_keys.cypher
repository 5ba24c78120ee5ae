// The names of all properties that facts have.
MATCH (:KgEntity)-[r]->(:KgEntity) WHERE {{fact r}}
UNWIND keys(r) AS key RETURN collect(DISTINCT key)
