// A row if the entity has a relationship.
MATCH (:KgEntity {kg_id: $id})--() RETURN true LIMIT 1
