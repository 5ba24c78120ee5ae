// Every entity's id, and its labels.
MATCH (n:KgEntity) WHERE n.kg_id IS NOT NULL RETURN collect(n.kg_id), collect(labels(n))
