// [id, name, cosine] for the entities that pass the filter among those whose vectors are nearest to one's.
MATCH (source:KgEntity {kg_id: $id}) WHERE source.kg_vector IS NOT NULL
CALL db.index.vector.queryNodes('kg_vectors', $depth, source.kg_vector) YIELD node AS n
WITH source, n WHERE n <> source AND {{filter}}
WITH n, 2 * vector.similarity.cosine(source.kg_vector, n.kg_vector) - 1 AS cosine ORDER BY cosine DESC, n.kg_id LIMIT $k
RETURN collect([n.kg_id, {{name n}}, cosine])
