"""Descriptions of entities, in words, from their facts."""
