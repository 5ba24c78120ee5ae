// Records one event, which counts in that user's next recommendations. $event has `user`, and any of item, action,
// time (a date-time or ISO text), value, query, dwell, session, event_id and target_user.
MERGE (user:KgUser {kg_id: toString($event.user)}) ON CREATE SET user.kg_name = user.kg_id
CREATE (:KgEvent {
  kg_user: user.kg_id, kg_item: toString($event.item), kg_action: toString($event.action),
  kg_time: coalesce(datetime($event.time), datetime()), kg_value: toFloat($event.value),
  kg_query: toString($event.query), kg_dwell: toFloat($event.dwell), kg_session: toString($event.session),
  kg_event_id: toString($event.event_id), kg_target_user: toString($event.target_user)
})
