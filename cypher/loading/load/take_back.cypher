// Nothing: makes entities of those nodes again, under the ids that they were loaded with.
UNWIND $ids AS at MATCH (n) WHERE id(n) = at AND n.loaded_id IS NOT NULL AND NOT n:KgEntity
SET n:KgEntity, n.kg_id = n.loaded_id
REMOVE n.loaded_id
