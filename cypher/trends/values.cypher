// [id, relation, its number of values, the names of those with at least $least facts] for the items' facts.
UNWIND $ids AS id
MATCH (:KgEntity {kg_id: id})-[r]->(m:KgEntity) WHERE {{fact r}}
WITH DISTINCT id, type(r) AS relation, m
WITH id, relation, count(m) AS size, collect(CASE WHEN {{degree m}} >= $least THEN {{name m}} END) AS names
RETURN collect([id, relation, size, names])
