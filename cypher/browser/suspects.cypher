// Suspect facts, the least likely first. Run `kgneo audit` first.
MATCH (head:KgEntity)-[r]->(tail:KgEntity) WHERE r.kg_probability IS NOT NULL
RETURN head.name AS head, type(r) AS relation, tail.name AS tail, round(r.kg_probability, 3) AS probability
ORDER BY r.kg_probability LIMIT 25
