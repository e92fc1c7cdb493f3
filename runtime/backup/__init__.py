"""Backups of an installation, and the export and erasure of one user's data."""
