// The numbers of entities, facts, documents, and relation types in use.
MATCH (:KgEntity)-[r]->(:KgEntity) WHERE {{fact r}}
WITH count(r) AS facts, count(DISTINCT type(r)) AS relations
RETURN COUNT { (:KgEntity) } AS entities, facts, relations, COUNT { (:KgDocument) } AS documents,
       COUNT { (:KgUser) } AS users, COUNT { (:KgEvent) } AS events
