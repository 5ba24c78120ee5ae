// Nothing: deletes those derived relationships.
UNWIND $ids AS at MATCH ()-[r:KG_SIMILAR|KG_PATH|KG_MENTIONS]->() WHERE id(r) = at DELETE r
