// Records one event, which counts in that user's next recommendations. $event has `user`, and any of item, action,
// time, value, query, dwell, session, event_id and target_user. A time is a date-time, ISO text, or Unix seconds or
// milliseconds; one that names no zone is in the site's. With no action, an event with a value is a rating.
// JavaScript sends every number as a float, so a whole one is written without its fraction. From 2^53 on, floats
// have lost digits and would merge ids: the event is then refused, by the error of a text that is no date.
WITH $event.time AS time, [
  value IN [$event.user, $event.item, $event.action, $event.query, $event.session, $event.event_id, $event.target_user] |
  toString(CASE
    WHEN NOT value IS :: FLOAT NOT NULL THEN value
    WHEN abs(value) >= 2^53 THEN date('An id as large as ' + toString(value) + ' must be sent as text or as a BigInt')
    WHEN value = round(value) THEN toInteger(value)
    WHEN NOT isNaN(value) THEN value
  END)
] AS texts
MERGE (user:KgUser {kg_id: nullIf(trim(texts[0]), '')}) ON CREATE SET user.kg_name = user.kg_id
CREATE (:KgEvent {
  kg_user: user.kg_id, kg_item: nullIf(trim(texts[1]), ''),
  kg_action: coalesce(nullIf(texts[2], ''), CASE WHEN toFloat($event.value) IS NOT NULL THEN 'rate' END),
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
  kg_value: toFloat($event.value), kg_query: texts[3], kg_dwell: toFloat($event.dwell),
  kg_session: texts[4], kg_event_id: nullIf(texts[5], ''),
  kg_target_user: texts[6]
})
