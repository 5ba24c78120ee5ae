// The labels and properties of those of the ids that exist.
UNWIND $ids AS id
MATCH (n:KgEntity {kg_id: id})
RETURN collect([labels(n), properties(n)])
