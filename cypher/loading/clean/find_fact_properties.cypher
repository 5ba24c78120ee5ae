// The internal ids of facts that carry a property of ours.
MATCH ()-[r]->() WHERE r.kg_sources IS NOT NULL RETURN collect(id(r))
