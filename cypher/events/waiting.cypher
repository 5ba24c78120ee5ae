// The events that apps recorded since the last build, oldest first: each one's element id, then its columns.
MATCH (event:KgEvent) WITH event ORDER BY event.kg_time LIMIT $limit
RETURN collect([
  elementId(event), event.kg_user, event.kg_item, event.kg_action, event.kg_time.epochMillis, event.kg_value,
  event.kg_query, event.kg_dwell, event.kg_session, event.kg_event_id, event.kg_target_user
])
