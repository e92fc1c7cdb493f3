"""Saved agents as roles, and the building of one by chatting."""
