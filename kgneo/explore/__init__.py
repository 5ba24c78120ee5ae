"""Explore from an entity: what is similar, related or of the same kind, and how two things connect."""
