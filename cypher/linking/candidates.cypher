// Two lists: [key, id, names, degree] for the entities named by any key, and [id, names, degree] for those
// whose names share words with the query. A word that no name holds may be a typo, and is matched loosely.
CALL () {
  UNWIND $keys AS key
  MATCH (name:KgName {kg_key: key})
  CALL (name) {
    UNWIND name.kg_ids[..2000] AS id
    MATCH (n:KgEntity {kg_id: id})
    WITH n, {{degree n}} AS degree ORDER BY degree DESC, id LIMIT $namesakes
    RETURN [name.kg_key, n.kg_id, coalesce(n.kg_names, []), degree] AS entry
  }
  RETURN collect(entry) AS whole
}
CALL (whole) {
  WITH [entry IN whole | entry[0]] AS matched WHERE $words <> ''
  WITH [word IN $unknown WHERE none(key IN matched WHERE key CONTAINS word)] AS typos
  CALL db.index.fulltext.queryNodes(
    'kg_text', reduce(text = $words, word IN typos | text + ' kg_names:' + word + '~1'), {limit: 4 * $limit}
  ) YIELD node AS n, score
  WITH n, score, {{degree n}} AS degree WHERE n:KgEntity
  WITH n, degree ORDER BY score * (1 + 0.1 * log(1 + degree)) DESC, n.kg_id LIMIT $limit
  RETURN collect([n.kg_id, n.kg_names, degree]) AS near
}
RETURN whole, near
