// [id, name, internal id, BM25, degree, indexed names, indexed words, heat, date] for those that pass the filter among:
// the best by their text and documents, those with $ids, and the best of the $nodes by their $merits.
CALL () {
  WITH $text AS text WHERE text <> ''
  CALL db.index.fulltext.queryNodes('kg_text', text, {limit: $depth}) YIELD node, score
  CALL (node) {
    WITH node WHERE node:KgEntity RETURN node AS n, '' AS document
    UNION ALL
    WITH node WHERE node:KgDocument
    MATCH (n:KgEntity {kg_id: node.kg_entity}) RETURN n, node.kg_words AS document
  }
  WITH n, score, document WHERE {{filter}}
  WITH n, max(score) AS score, max(document) AS document ORDER BY score DESC, n.kg_id
  WITH collect([n, score, document]) AS hits
  UNWIND range(0, size(hits) - 1) AS at
  RETURN hits[at][0] AS n, hits[at][1] AS score, hits[at][2] AS document, at < $limit AS wanted
  UNION ALL
  UNWIND $ids AS id
  MATCH (n:KgEntity {kg_id: id}) WHERE {{filter}}
  RETURN n, 0.0 AS score, '' AS document, true AS wanted
  UNION ALL
  UNWIND range(0, size($nodes) - 1) AS at
  MATCH (n) WHERE id(n) = $nodes[at] AND {{filter}}
  WITH n ORDER BY $merits[at] * (3 + log(1 + {{degree n}})) DESC, n.kg_id LIMIT $neighbours
  RETURN n, 0.0 AS score, '' AS document, true AS wanted
}
WITH n, max(score) AS score, max(document) AS document, max(wanted) AS wanted WHERE wanted
RETURN collect([
  n.kg_id, {{name n}}, id(n), score, {{degree n}}, coalesce(n.kg_names, []),
  coalesce(n.kg_words, '') + ' ' + left(document, 20000), coalesce(n.kg_heat, 0),
  coalesce(n.published, n.Published, n.PUBLISHED)
])
