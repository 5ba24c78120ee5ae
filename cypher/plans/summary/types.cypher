// Each label, commonest first, with its number of entities and the names of a few.
MATCH (n:KgEntity)
UNWIND labels(n) AS label
WITH label, count(*) AS count, min(id(n)) AS first, max(id(n)) AS last
ORDER BY count DESC, label
RETURN label, count, COLLECT { MATCH (n) WHERE id(n) IN [first, last] RETURN {{name n}} }
