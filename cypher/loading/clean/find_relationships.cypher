// The internal ids of derived relationships.
MATCH ()-[r]->() WHERE NOT {{fact r}} RETURN collect(id(r))
