// [item, action, value, time, dwell, session, event id] of a user's recorded events on some items, oldest first.
MATCH (event:KgEvent {kg_user: $user}) WHERE event.kg_item IN $items
WITH event ORDER BY event.kg_time
RETURN collect([
  event.kg_item, event.kg_action, event.kg_value, event.kg_time.epochMillis, event.kg_dwell, event.kg_session,
  event.kg_event_id
])
