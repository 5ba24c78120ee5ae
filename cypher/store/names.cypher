// [id, name] for each entity.
UNWIND $ids AS id MATCH (n:KgEntity {kg_id: id}) RETURN collect([id, {{name n}}])
