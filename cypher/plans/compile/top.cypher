// Keeps the first of n by a key, with any that are tied with the last of them.
WITH {{n}}, {{key}} AS key WHERE key IS NOT NULL
WITH {{n}}, key ORDER BY key {{direction}}
WITH collect([{{n}}, key]) AS ranked
WITH ranked, last(ranked[..{{count}}])[1] AS cut
UNWIND [row IN ranked WHERE row[1] {{within}} cut | row[0]] AS {{n}}
