// For each of kgneo's indexes: its name, its state, and whether it lags behind the writes.
SHOW INDEXES YIELD name, state, options WHERE name STARTS WITH 'kg_'
RETURN name, state, coalesce(options.indexConfig.`fulltext.eventually_consistent`, false) AS lags
