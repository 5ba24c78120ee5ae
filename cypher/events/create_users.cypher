// Nothing: creates those of the users that are new.
UNWIND $ids AS id MERGE (user:KgUser {kg_id: id}) ON CREATE SET user.kg_name = id
