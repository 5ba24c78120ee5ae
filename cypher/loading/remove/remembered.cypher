// The hashes of removed entities' ids, a list to a row.
MATCH (removed:KgRemoved) RETURN removed.kg_hashes
