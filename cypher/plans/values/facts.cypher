// For each of some members, the facts that make it one: [head, its name, type, tail, its name, properties].
{{constants}}
UNWIND $members AS member
MATCH (n:KgEntity {kg_id: member})
RETURN collect([member, {{facts}}])
