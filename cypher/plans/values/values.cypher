// The number of distinct values, and [value, ids of its first members] for the first of them.
{{members}}
{{order}}
UNWIND {{values}} AS value
WITH value, collect(n.kg_id) AS ids
WITH collect([value, ids[..$limit], size(ids)]) AS rows
{{keep}}
{{clause}} size(rows) AS total, rows[..$limit] AS listed
