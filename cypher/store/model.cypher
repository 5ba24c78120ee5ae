// A model's compressed JSON and its arrays.
MATCH (model:KgModel {kg_name: $name}) RETURN model.kg_data, model.kg_arrays
