"""Cells that are pasted into Slack become a table block, of which the message's text has nothing."""

import csv
from io import StringIO
from typing import Any

from runtime.channels.platforms.slack.api import Json


def tables_in(message: Json) -> list[str]:
    """Each as CSV."""
    holders = (message, *(message.get("attachments") or ()))
    blocks = (block for each in holders for block in each.get("blocks") or ())
    return [_as_csv(block.get("rows") or ()) for block in blocks if block.get("type") in ("table", "data_table")]


def _as_csv(rows: Any) -> str:
    csv.writer(written := StringIO(), lineterminator="\n").writerows(map(_words, row) for row in rows)
    return written.getvalue()


def _words(part: Json | None) -> str:
    """A cell is text, a number, rich text or null."""
    if not part:
        return ""
    if "elements" in part:
        return "".join(map(_words, part["elements"]))
    return str(next((part[name] for name in ("text", "value", "url", "user_id", "name") if name in part), ""))
