// The numbers of entities, facts, relation types in use, documents, users and events.
MATCH (:KgEntity)-[r]->(:KgEntity) WHERE {{fact r}}
WITH count(r) AS facts, count(DISTINCT type(r)) AS relations
CALL () { MATCH (block:KgLog) RETURN sum(block.kg_count) AS stored }
RETURN COUNT { (:KgEntity) } AS entities, facts, relations, COUNT { (:KgDocument) } AS documents,
       COUNT { (:KgUser) } AS users, stored + COUNT { (:KgEvent) } AS events
