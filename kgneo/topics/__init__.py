"""Concepts from queries and clicked titles, and the topics that they form."""
