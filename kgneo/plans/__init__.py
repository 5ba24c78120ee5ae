"""What several features select from the graph: the filter, and the facts around an entity."""
