// Whether an adopted node is now left out, or is to get a new id. One that a load added to keeps its id.
_.kg_label IS NOT NULL AND _.kg_sources IS NULL
AND (_.kg_label IN $again OR any(label IN labels(_) WHERE label IN $left_out))
