// Nothing: deletes the graph's header and the locks.
MATCH (n:KgGraph|KgLock) DELETE n
