// The labels that entities have.
MATCH (n:KgEntity) WITH DISTINCT labels(n) AS labels
UNWIND labels AS label RETURN collect(DISTINCT label)
