// Nothing: sets entities' vectors.
UNWIND range(0, size($ids) - 1) AS at
MATCH (n:KgEntity {kg_id: $ids[at]})
CALL db.create.setNodeVectorProperty(n, 'kg_vector', $vectors[at])
