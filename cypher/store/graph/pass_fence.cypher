// Whether this step has yet to commit. No row if another writer holds the fence.
// The first SET takes the node's lock, so that the token is read after any commit in flight.
MATCH (fence:KgLock {kg_key: 'fence'})
SET fence.kg_held = true
WITH fence, fence.kg_step < $step AS fresh WHERE fence.kg_token = $token
MATCH (graph:KgGraph)
SET fence.kg_step = $step, graph.kg_version = $token + toString($step)
RETURN fresh
