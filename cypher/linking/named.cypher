// Two lists: the id, if an entity has it; and [id, names] for the entities under a key, best connected first.
RETURN COLLECT { MATCH (n:KgEntity {kg_id: $id}) RETURN n.kg_id },
COLLECT {
  MATCH (name:KgName {kg_key: $key})
  UNWIND name.kg_ids AS id
  MATCH (n:KgEntity {kg_id: id})
  RETURN [id, coalesce(n.kg_names, [])] ORDER BY {{degree n}} DESC, id
}
