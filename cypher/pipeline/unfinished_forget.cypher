// The users and the models that a `forget` has yet to deal with. No row if none was cut off.
MATCH (work:KgForgetting) RETURN work.kg_users, work.kg_methods, work.kg_token
