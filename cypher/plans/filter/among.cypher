// A condition: n has one of some ids.
n.kg_id IN {{ids}}
