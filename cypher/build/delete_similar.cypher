// Nothing: deletes similarities by internal id.
UNWIND $edges AS edge
MATCH ()-[r]->() WHERE id(r) = edge
WITH r WHERE type(r) = 'KG_SIMILAR'
DELETE r
