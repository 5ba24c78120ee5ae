// Nothing: stores what a `forget` is about to do.
MERGE (work:KgForgetting) SET work.kg_users = $users, work.kg_methods = $methods, work.kg_token = $token
