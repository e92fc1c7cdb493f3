"""Stored schedules: their records, setting and changing them, their firing, and the runs that they start."""
