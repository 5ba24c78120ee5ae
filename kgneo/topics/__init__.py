"""Concepts and events from queries and clicked titles, and the topics and ontology that they form."""
