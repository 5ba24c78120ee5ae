// Nothing: deletes recorded events, once a block holds them.
UNWIND $ids AS id MATCH (event:KgEvent) WHERE elementId(event) = id DELETE event
