// Nothing: deletes the record of a `forget`, unless a later one has taken it over.
MATCH (work:KgForgetting {kg_token: $token}) DELETE work
