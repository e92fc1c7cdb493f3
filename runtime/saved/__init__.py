"""Saved agents: keeping, finding and running them."""
