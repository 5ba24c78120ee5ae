// How many of the nodes that could be adopted have each label.
MATCH (n) WHERE NOT n:KgEntity AND {{adoptable n}}
UNWIND labels(n) AS label RETURN label, count(*)
