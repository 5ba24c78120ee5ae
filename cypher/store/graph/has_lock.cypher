// A row if the writers' lock exists.
MATCH (:KgLock {kg_key: 'writer'}) RETURN true
