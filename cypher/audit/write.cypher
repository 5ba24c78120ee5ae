// Nothing: sets facts' probabilities; -1 removes one. Internal ids are reused, so each edge's ends are checked.
UNWIND range(0, size($edges) - 1) AS at
MATCH (head)-[r]->(tail) WHERE id(r) = $edges[at] AND id(head) * 4294967296 + id(tail) = $ends[at]
SET r.kg_probability = CASE WHEN $values[at] >= 0 THEN $values[at] END
