// Nothing: stores the settings. The time zone also stands alone, for app/record_event.
MATCH (graph:KgGraph) SET graph.kg_settings = $settings, graph.kg_time_zone = $zone
