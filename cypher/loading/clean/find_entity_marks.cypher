// The internal ids of entities, and of nodes that lost the label but not the marks.
MATCH (n) WHERE n:KgEntity OR n.kg_label IS NOT NULL RETURN collect(id(n))
