// Nothing: records each of $events. {{record}} is app/record_event, for the variable `event`.
UNWIND $events AS event
CALL (event) { {{record}} }
