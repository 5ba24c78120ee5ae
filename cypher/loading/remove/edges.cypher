// Nothing: deletes a batch of an entity's relationships.
MATCH (:KgEntity {kg_id: $id})-[r]-() WITH r LIMIT $limit DELETE r
