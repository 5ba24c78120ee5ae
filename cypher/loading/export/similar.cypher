// [entity, other, score] for the stored similarities of these entities.
UNWIND $ids AS id
MATCH (:KgEntity {kg_id: id})-[r:KG_SIMILAR]->(other:KgEntity) RETURN collect([id, other.kg_id, r.kg_score])
