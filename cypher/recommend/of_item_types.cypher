// The ids of the entities with one of some labels; with no labels, of those that no fact points to. High internal ids first.
MATCH (n:KgEntity) WHERE n.kg_id IS NOT NULL AND CASE
  WHEN size($labels) > 0 THEN any(label IN labels(n) WHERE label IN $labels)
  ELSE NOT EXISTS { (n)<-[r]-(:KgEntity) WHERE {{fact r}} }
END
WITH n ORDER BY id(n) DESC
RETURN collect(n.kg_id)
