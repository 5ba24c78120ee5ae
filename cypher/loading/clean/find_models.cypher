// The internal ids of derived models.
MATCH (n:KgModel) WHERE n.kg_fingerprint IS NOT NULL RETURN collect(id(n))
