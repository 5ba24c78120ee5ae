// Nothing: stores the hashes of removed entities' ids.
CREATE (:KgRemoved {kg_hashes: $hashes})
