// Nothing: stores the settings.
MATCH (graph:KgGraph) SET graph.kg_settings = $settings
