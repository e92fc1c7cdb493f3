"""What an HTTP service says when it refuses: why, and how long to wait."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from runtime.fetching.answers import seconds_to_wait


def words_in(said: Any) -> str:
    """From where JSON services put them. Empty if there are none."""
    said = said[0] if isinstance(said, list) and said else said
    while isinstance(said, dict):
        said = said.get("error_description") or said.get("message") or said.get("error") or said.get("detail")
    return said if isinstance(said, str) else ""


def pause_in(headers: Mapping[str, str]) -> float:
    """In seconds, and 0 if none is asked for."""
    return seconds_to_wait(headers.get("Retry-After", ""), datetime.now(UTC))
