// Nothing: holds the writers' lock until this transaction ends.
MATCH (lock:KgLock {kg_key: 'writer'}) SET lock.kg_held = true
