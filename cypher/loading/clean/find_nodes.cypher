// The internal ids of derived nodes.
MATCH (n:KgName|KgQuery|KgConcept|KgTopic) RETURN collect(id(n))
