// Nothing: deletes a model.
MATCH (model:KgModel {kg_name: $name}) DELETE model
