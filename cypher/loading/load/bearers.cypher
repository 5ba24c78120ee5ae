// For each [text, its key] whose text is no entity's id: [text, the [id, name] of the entities under that key].
UNWIND $rows AS row
MATCH (name:KgName {kg_key: row[1]})
WHERE NOT EXISTS { (:KgEntity {kg_id: row[0]}) }
RETURN collect([row[0], COLLECT {
  UNWIND name.kg_ids AS id MATCH (n:KgEntity {kg_id: id}) RETURN [id, {{name n}}]
}])
