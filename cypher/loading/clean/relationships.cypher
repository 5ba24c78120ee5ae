// Nothing: deletes those derived relationships.
UNWIND $ids AS at MATCH ()-[r]->() WHERE id(r) = at AND NOT {{fact r}} DELETE r
