"""How accurate the graph is, and which facts are wrong."""
