// Nothing: deletes relationships of one type by internal id.
UNWIND $edges AS edge
MATCH ()-[r]->() WHERE id(r) = edge
WITH r WHERE type(r) = $kind
DELETE r
