// The internal ids of the nodes that hold kgneo's records.
MATCH (n:KgDocument|KgRelation|KgSource|KgModel) RETURN collect(id(n))
