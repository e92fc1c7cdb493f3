"""Procedures: fixed steps, each of which is acted and then verified."""
