// Whether a user exists; [item, action, weight, time, count] as of the last build; and [item, action, value, time, dwell] since.
RETURN EXISTS { (:KgUser {kg_id: $user}) },
COLLECT {
  MATCH (:KgUser {kg_id: $user})-[r:KG_ACTED_ON]->(n) RETURN [n.kg_id, r.kg_action, r.kg_weight, r.kg_time, r.kg_count]
},
COLLECT {
  MATCH (event:KgEvent {kg_user: $user}) WHERE event.kg_item IS NOT NULL
  RETURN [event.kg_item, event.kg_action, event.kg_value, event.kg_time.epochMillis, event.kg_dwell]
}
