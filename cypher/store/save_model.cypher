// Nothing: stores a model in place of any with its name.
MERGE (model:KgModel {kg_name: $name})
SET model.kg_data = $data, model.kg_arrays = $arrays, model.kg_fingerprint = $fingerprint
