// Nothing: deletes blocks of events.
UNWIND $ids AS id MATCH (block:KgLog {kg_id: id}) DELETE block
