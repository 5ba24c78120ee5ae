// [id, name, indexed names, degree, heat] for the most popular entities that pass the filter, among the first with a
// name that starts with $key, and the first that match the full-text query $text. Whole names come first.
CALL () {
  MATCH (name:KgName) WHERE name.kg_key STARTS WITH $key
  WITH name ORDER BY name.kg_key LIMIT $names
  UNWIND name.kg_ids[..20] AS id
  MATCH (n:KgEntity {kg_id: id})
  RETURN n, name.kg_key = $key AS whole
  UNION ALL
  WITH $text AS text WHERE text <> ''
  CALL db.index.fulltext.queryNodes('kg_text', text, {limit: $names}) YIELD node
  WITH node WHERE node:KgEntity
  RETURN node AS n, false AS whole
}
WITH n, max(whole) AS whole WHERE {{filter}}
WITH n, whole, {{degree n}} AS degree, coalesce(n.kg_heat, 0) AS heat
ORDER BY whole DESC, heat DESC, degree DESC, n.kg_id LIMIT $limit
RETURN collect([n.kg_id, {{name n}}, coalesce(n.kg_names, []), degree, heat])
