// Nothing: creates the writers' lock and their fence.
MERGE (:KgLock {kg_key: 'writer'})
MERGE (:KgLock {kg_key: 'fence'})
