// Nothing: deletes users, with all that is derived about them.
UNWIND $ids AS id MATCH (user:KgUser {kg_id: id}) DETACH DELETE user
