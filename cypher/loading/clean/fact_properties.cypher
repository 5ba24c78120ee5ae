// Nothing: removes our properties from those facts.
UNWIND $ids AS at MATCH ()-[r]->() WHERE id(r) = at REMOVE r.kg_sources
