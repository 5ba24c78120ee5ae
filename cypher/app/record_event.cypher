// Records one event, which counts in that user's next recommendations. $event has `user`, and any of item, action,
// time, value, query, dwell, session, event_id and target_user. A time is a date-time, ISO text, or Unix seconds or
// milliseconds; one that names no zone is in the site's. With no action, an event with a value is a rating.
WITH $event.time AS time
MERGE (user:KgUser {kg_id: nullIf(trim(toString($event.user)), '')}) ON CREATE SET user.kg_name = user.kg_id
CREATE (:KgEvent {
  kg_user: user.kg_id, kg_item: nullIf(trim(toString($event.item)), ''),
  kg_action: coalesce(nullIf(toString($event.action), ''), CASE WHEN toFloat($event.value) IS NOT NULL THEN 'rate' END),
  kg_time: CASE
    WHEN time IS NULL THEN datetime()
    WHEN time IS :: LOCAL DATETIME OR (time IS :: STRING AND trim(toString(time)) =~ '[0-9-]+([T ][0-9:.]+)?') THEN datetime({
      datetime: localdatetime(replace(trim(toString(time)), ' ', 'T')),
      timezone: coalesce(head(COLLECT { MATCH (graph:KgGraph) RETURN graph.kg_time_zone }), 'UTC')
    })
    WHEN time IS :: STRING THEN datetime(replace(trim(toString(time)), ' ', 'T'))
    WHEN time IS :: INTEGER | FLOAT THEN datetime({epochMillis: toInteger(time * CASE WHEN time < 1e11 THEN 1000 ELSE 1 END)})
    ELSE datetime(time)
  END,
  kg_value: toFloat($event.value), kg_query: toString($event.query), kg_dwell: toFloat($event.dwell),
  kg_session: toString($event.session), kg_event_id: nullIf(toString($event.event_id), ''),
  kg_target_user: toString($event.target_user)
})
