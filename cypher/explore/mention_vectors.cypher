// [internal id, [[document, mentions]]] for those of the entities that documents mention.
UNWIND $nodes AS node
MATCH (n)<-[r:KG_MENTIONS]-(document) WHERE id(n) = node
WITH node, collect([id(document), r.kg_count]) AS mentions
RETURN collect([node, mentions])
