// [id, name of the tail] for the items' facts whose tail has at least $least facts.
UNWIND $ids AS id
MATCH (:KgEntity {kg_id: id})-[r]->(m:KgEntity) WHERE {{fact r}} AND {{degree m}} >= $least
WITH DISTINCT id, type(r) AS kind, m
RETURN collect([id, {{name m}}])
