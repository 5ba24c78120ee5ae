// The ids of some entities that have one of the labels; of any entities if no label is given.
MATCH (n:KgEntity) WHERE size($labels) = 0 OR any(label IN labels(n) WHERE label IN $labels)
WITH n LIMIT $sample
RETURN collect(n.kg_id)
