// [key, id] for those of the keys that name an entity, with the best connected entity of that name.
UNWIND $keys AS key
MATCH (name:KgName {kg_key: key})
CALL (name) {
  UNWIND name.kg_ids[..50] AS id MATCH (n:KgEntity {kg_id: id})
  RETURN id ORDER BY {{degree n}} DESC, id LIMIT 1
}
RETURN collect([key, id])
