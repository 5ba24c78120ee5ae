// For the entities that lie in every one of some slots, [id, type, inverse], and pass the filter: their number and
// [id, name] for the best k; then the same for those with one of $labels.
// The type is compared, not written out, so that one plan serves every relation.
WITH $slots[0] AS slot
MATCH (subject:KgEntity {kg_id: slot[0]})
CALL (subject, slot) {
  WITH subject, slot WHERE slot[2] MATCH (subject)<-[r]-(n:KgEntity) WHERE type(r) = slot[1] AND {{trusted r}} RETURN n
  UNION
  WITH subject, slot WHERE NOT slot[2] MATCH (subject)-[r]->(n:KgEntity) WHERE type(r) = slot[1] AND {{trusted r}} RETURN n
}
WITH n WHERE {{filter}} AND all(other IN $slots[1..] WHERE EXISTS {
  MATCH (n)-[r]-(far:KgEntity {kg_id: other[0]})
  WHERE type(r) = other[1] AND (endNode(r) = far) = other[2] AND {{trusted r}}
})
WITH n ORDER BY {{degree n}} DESC, n.kg_id
WITH collect(n) AS ends
WITH ends, CASE WHEN $labels = [] THEN [] ELSE [n IN ends WHERE any(label IN labels(n) WHERE label IN $labels)] END AS typed
RETURN size(ends), CASE WHEN typed = [] THEN [n IN ends[..$k] | [n.kg_id, {{name n}}]] END,
       size(typed), [n IN typed[..$k] | [n.kg_id, {{name n}}]]
