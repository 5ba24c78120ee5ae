// Orders the members, best connected first.
WITH n ORDER BY {{degree n}} DESC, n.kg_id
