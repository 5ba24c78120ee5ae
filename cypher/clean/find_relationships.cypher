// The internal ids of derived relationships.
MATCH ()-[r:KG_SIMILAR|KG_PATH]->() RETURN collect(id(r))
