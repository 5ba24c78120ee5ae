// Every entity's id and internal id, and the number of relationships in the database.
MATCH (n:KgEntity) WHERE n.kg_id IS NOT NULL
WITH collect(n.kg_id) AS ids, collect(id(n)) AS nodes
RETURN ids, nodes, COUNT { ()-->() } AS relationships
