// How many facts an entity is part of.
MATCH (:KgEntity {kg_id: $id})-[r]-() WHERE {{fact r}} RETURN count(r)
