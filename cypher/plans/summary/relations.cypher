// Each type of fact, commonest first, with its number and the names at the ends of one.
MATCH (:KgEntity)-[r]->(:KgEntity) WHERE {{fact r}}
WITH type(r) AS kind, count(*) AS count, min(id(r)) AS first
MATCH (head)-[r]->(tail) WHERE id(r) = first
RETURN kind, count, {{name head}}, {{name tail}} ORDER BY count DESC, kind
