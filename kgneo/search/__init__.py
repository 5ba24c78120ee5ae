"""Search: direct answers, ranked entities and the entity card."""
