"""Events and the ontology that clicks grow, and new terms for the taxonomy."""
