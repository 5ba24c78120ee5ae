"""Recommendations with reasons, profiles, complements and pushes."""
