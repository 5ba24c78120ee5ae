// As node_properties, for each type of the relationships that no load made.
MATCH ()-[r]->() WHERE {{fact r}} AND 0 IN coalesce(r.kg_sources, [0])
UNWIND [key IN keys(r) WHERE NOT key STARTS WITH 'kg_'] AS key
WITH type(r) AS owner, key, id(r) % $sample AS residue, max(id(r)) AS newest
MATCH ()-[r]->() WHERE id(r) = newest
WITH owner, key, head([] + r[key]) AS value
RETURN [owner] AS owners, key, collect(CASE WHEN value IS :: STRING NOT NULL THEN left(value, $characters) END)
