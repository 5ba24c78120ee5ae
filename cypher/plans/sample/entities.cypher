// For some entities: [id, labels, properties]. Then, for each relation of their first facts: its type, the numbers of
// facts, heads and tails, whether a tail is also a head, the labels at both ends of a few facts, and the properties of more.
{{selection}}
WITH collect(n) AS sample
CALL (sample) {
  UNWIND sample AS n
  CALL (n) { MATCH (n)-[r]->(m:KgEntity) WHERE {{fact r}} RETURN r, m LIMIT $facts }
  WITH type(r) AS kind, collect(r) AS facts, count(DISTINCT n) AS heads, count(DISTINCT m) AS tails
  WITH kind, facts, heads, tails, [at IN range(0, size(facts) - 1, 1 + size(facts) / $ends) | facts[at]] AS few
  RETURN collect([
    kind, size(facts), heads, tails,
    any(tail IN [r IN few | endNode(r)] WHERE EXISTS { MATCH (tail)-[next]->() WHERE type(next) = kind }),
    [r IN few | [labels(startNode(r)), labels(endNode(r))]],
    [r IN facts[..$valued] WHERE any(key IN keys(r) WHERE NOT key STARTS WITH 'kg_') | properties(r)]
  ]) AS relations
}
RETURN [n IN sample | [id(n), labels(n), n {.*, kg_claims: null, kg_names: null, kg_words: null, kg_vector: null}]], relations
