// The internal ids of audited facts.
MATCH ()-[r]->() WHERE r.kg_probability IS NOT NULL RETURN collect(id(r))
