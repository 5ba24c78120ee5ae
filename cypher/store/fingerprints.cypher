// Each model's name, and the fingerprint of its inputs if it is derived.
MATCH (model:KgModel) RETURN model.kg_name, model.kg_fingerprint
