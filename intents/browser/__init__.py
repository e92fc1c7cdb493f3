"""A web page as data, and the intents that read it and act on it."""
