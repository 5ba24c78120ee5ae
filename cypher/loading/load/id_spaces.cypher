// The labels, and those of $names, that start some entity's id, as Movie starts Movie:1.
UNWIND $names + COLLECT { CALL db.labels() YIELD label RETURN label } AS name
WITH DISTINCT name
WHERE EXISTS { MATCH (n:KgEntity) WHERE n.kg_id STARTS WITH name + ':' }
RETURN collect(name)
