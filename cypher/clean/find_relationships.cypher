// The internal ids of derived relationships.
MATCH ()-[r:KG_SIMILAR|KG_PATH|KG_MENTIONS]->() RETURN collect(id(r))
