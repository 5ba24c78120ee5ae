// For rows of [internal id, type, inverse, isA]: [row number, total weight, far ends, their weights if isA].
UNWIND range(0, size($rows) - 1) AS at
WITH at, $rows[at] AS row
MATCH (n) WHERE id(n) = row[0]
CALL (n, row) {
  WITH n, row WHERE row[2] MATCH (n)<-[r]-(m:KgEntity) WHERE type(r) = row[1] AND {{trusted r}} RETURN r, m
  UNION ALL
  WITH n, row WHERE NOT row[2] MATCH (n)-[r]->(m:KgEntity) WHERE type(r) = row[1] AND {{trusted r}} RETURN r, m
}
WITH at, id(m) AS end, max(CASE WHEN row[3] THEN {{weight r}} END) AS weight
WITH at, sum(coalesce(weight, 1)) AS total, collect(end) AS ends, collect(weight) AS weights
RETURN collect([at, total, ends[..$hub], weights[..$hub]])
