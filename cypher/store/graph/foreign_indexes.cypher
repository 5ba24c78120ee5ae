// How many indexes someone else made.
SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' AND NOT name STARTS WITH 'kg_' RETURN count(*)
