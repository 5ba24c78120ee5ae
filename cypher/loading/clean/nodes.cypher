// Nothing: deletes those nodes.
UNWIND $ids AS at MATCH (n:KgName|KgQuery|KgConcept|KgTopic) WHERE id(n) = at DETACH DELETE n
