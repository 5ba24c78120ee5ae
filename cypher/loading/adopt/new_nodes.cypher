// The internal ids of the nodes to adopt, for each set of labels.
MATCH (n)
WHERE (NOT n:KgEntity AND {{adoptable n}})
   OR (n.kg_label IN $again AND n.kg_sources IS NULL AND none(label IN labels(n) WHERE label IN $left_out))
RETURN [label IN labels(n) WHERE label <> 'KgEntity'] AS labels, collect(id(n)) AS nodes
