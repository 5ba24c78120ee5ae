// Those of the ids that pass the filter, in their order.
UNWIND $ids AS id
MATCH (n:KgEntity {kg_id: id}) WHERE {{filter}}
RETURN collect(id)
