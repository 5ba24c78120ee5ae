// An aggregate of the values that can be compared, how many those are, and how many cannot be.
{{members}}
UNWIND {{values}} AS value
WITH value, {{key}} AS key ORDER BY key
RETURN {{aggregate}} AS answer, count(key) AS compared, count(*) - count(key) AS skipped
