"""Recognises the notes under a table. An unfinished last row has the same shape, so shape alone is never enough."""

import re

from intents.table_headers import Row, kind_of

_MOST_LINES = 10
_CREDIT = re.compile(
    r"(?:(?:data )?sources?|quellen?|fuentes?|fonte) ?:|©|copyright (?:©|\(c\)|[0-9])|page [0-9]+ of [0-9]"
    r"|(?:report |last )?(?:generated|exported|printed|downloaded|updated)(?::| (?:(?:on|at|by|from)\b|[0-9]))",
    re.IGNORECASE,
)
_REMARK = re.compile(
    r"(?:(?:foot)?notes?|remarks?|disclaimer|stand|hinweis) ?:|\*|# |(?:data )?as of |end of report|confidential\b"
    r"|(?:created|prepared)(?::| (?:on|at|by)\b)",
    re.IGNORECASE,
)
"""A row of a list could start like this too."""


def notes_under(body: list[Row]) -> list[Row]:
    for start in range(max(1, len(body) - _MOST_LINES), len(body)):
        if all(map(_is_one_text, body[start:])) and _are_notes(body[start:], body[:start]):
            return body[start:]
    return []


def without_marked_end(rows: list[Row]) -> list[Row]:
    """So that the notes under a short table do not outvote it on its separator and width."""
    end = len(rows)
    while end > 2 and _is_marked(rows[end - 1]) and _is_one_text(rows[end - 1]):
        end -= 1
    return rows[:end]


def _is_one_text(row: Row) -> bool:
    """One cell, a label with its value, or a sentence that its own commas have split."""
    first, *others = row.cells[: row.extent]
    if not others:
        return True
    is_label = len(others) == 1 and bool(first.endswith(":") or _CREDIT.fullmatch(first))
    return is_label or (_is_marked(row) and all(cell.startswith(" ") for cell in others))


def _is_marked(row: Row) -> bool:
    first = row.cells[0].strip()
    return bool(_CREDIT.match(first) or _REMARK.match(first))


def _are_notes(notes: list[Row], above: list[Row]) -> bool:
    first, *later = notes
    is_apart = first.after_gap and not any(row.after_gap for row in above[1:])
    if not all(_is_marked(row) or " " in row.text for row in later):
        return False
    if _is_marked(first):
        is_credit = _CREDIT.match(first.cells[0].strip()) and all(row.filled > 1 for row in above)
        return bool(is_apart or is_credit) and not any(map(_is_marked, above))
    is_sentence = len(first.text.split()) > 2 and not kind_of(first.cells[0])
    return is_apart and is_sentence and all(kind_of(row.cells[0]) for row in above)
