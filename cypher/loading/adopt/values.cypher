// [internal id, value] of one property, for some nodes.
UNWIND $nodes AS node
MATCH (n) WHERE id(n) = node
RETURN collect([node, CASE $key WHEN '' THEN null ELSE n[$key] END])
