// Those of the ids that no node with the label has.
UNWIND $ids AS id
WITH id WHERE NOT EXISTS { (:{{label}} {kg_id: id}) }
RETURN collect(id)
