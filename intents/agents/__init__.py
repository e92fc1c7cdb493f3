"""Saved agents: roles that are defined by data, and how one becomes a workflow."""
