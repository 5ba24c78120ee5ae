// Nothing: deletes those nodes.
UNWIND $ids AS at MATCH (n:KgDocument|KgRelation|KgSource|KgModel) WHERE id(n) = at DETACH DELETE n
