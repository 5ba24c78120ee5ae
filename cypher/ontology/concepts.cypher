// [id, name, clicks] for the mined concepts with most clicks.
MATCH (concept:KgConcept {kg_kind: 'concept'})<-[r:KG_TAGGED]-()
WITH concept, sum(r.kg_users) AS users ORDER BY users DESC, concept.kg_id LIMIT $limit
RETURN collect([concept.kg_id, concept.kg_name, users])
