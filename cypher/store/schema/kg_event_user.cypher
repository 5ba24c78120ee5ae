// Nothing: the index from a user's id to the events that apps recorded for them.
CREATE INDEX kg_event_user IF NOT EXISTS FOR (n:KgEvent) ON n.kg_user
