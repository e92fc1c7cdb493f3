"""Chromium, through Playwright, which is imported only when a run opens a browser."""
