// Nothing: gives derived models another fingerprint of their inputs.
MATCH (model:KgModel) WHERE model.kg_name IN $names SET model.kg_fingerprint = $fingerprint
