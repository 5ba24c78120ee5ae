// [key, ids] for those of the keys that name an entity.
UNWIND $keys AS key
MATCH (name:KgName {kg_key: key})
RETURN collect([key, name.kg_ids])
