// Whether a node was missing. Creates relationships from columns of places in $head_ids and $tail_ids.
CALL () { UNWIND $head_ids AS id MATCH (n:{{head}} {kg_id: id}) RETURN collect(n) AS heads }
CALL () { UNWIND $tail_ids AS id MATCH (n:{{tail}} {kg_id: id}) RETURN collect(n) AS tails }
WITH heads, tails, size(heads) <> size($head_ids) OR size(tails) <> size($tail_ids) AS missed
CALL (heads, tails, missed) {
  WITH heads, tails WHERE NOT missed
  UNWIND range(0, size($heads) - 1) AS at
  WITH heads[$heads[at]] AS head, tails[$tails[at]] AS tail, at
  CREATE (head)-[:{{kind}} { {{properties}} }]->(tail)
}
RETURN missed
