// Whether the database has no node but kgneo's locks, and a header with no settings.
RETURN NOT EXISTS { MATCH (n) WHERE NOT (n:KgLock OR n:KgGraph AND n.kg_settings IS NULL) }
