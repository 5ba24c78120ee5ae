// For each set of labels and each property of the nodes that are adopted or can be: a sample of its texts.
// The newest node of each residue class of ids is an even sample that takes no memory to draw.
MATCH (n) WHERE CASE WHEN n:KgEntity THEN n.kg_label IS NOT NULL ELSE {{adoptable n}} END
WITH n, [label IN labels(n) WHERE label <> 'KgEntity'] AS owners
UNWIND [key IN keys(n) WHERE NOT key STARTS WITH 'kg_'] AS key
WITH owners, key, id(n) % $sample AS residue, max(id(n)) AS newest
MATCH (n) WHERE id(n) = newest
WITH owners, key, head([] + n[key]) AS value
RETURN owners, key, collect(CASE WHEN value IS :: STRING NOT NULL THEN left(value, $characters) END)
