// Nothing: sets scores from column lists. Internal ids are reused, so each node's own id is checked.
UNWIND range(0, size($nodes) - 1) AS at
MATCH (n) WHERE id(n) = $nodes[at] AND n.kg_id = $ids[at]
SET {{assignments}}
