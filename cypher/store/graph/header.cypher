// The format version, the stamp of kgneo's last write, and the settings. No row if kgneo never wrote here.
MATCH (graph:KgGraph)
RETURN graph.kg_format, graph.kg_version, graph.kg_settings
