// Nothing: makes the next build redo some derived models, which serve until then.
MATCH (model:KgModel) WHERE model.kg_name IN $names SET model.kg_fingerprint = 'stale'
