"""New terms for the taxonomy."""
