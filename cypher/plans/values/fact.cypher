// The fact r, as values/facts lists it.
[head IN [startNode({{r}})] | [tail IN [endNode({{r}})] |
  [head.kg_id, {{name head}}, type({{r}}), tail.kg_id, {{name tail}}, properties({{r}})]
][0]]
