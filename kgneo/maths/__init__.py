"""Scoring as functions of arrays: no Neo4j, files or printing."""
