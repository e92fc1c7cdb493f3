"""Shows people what they are asked to approve. Nothing in a value can pass for part of the question.

All that a user, a model or the outside wrote is JSON in a code span. Only our own words stand outside one.
"""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

from intents.data.cells import leaves
from intents.destinations import destinations

VALUE_CHARACTERS = 4000
GAP = "…"
_LIST_CHARACTERS = 20_000
_NAMED_SITES = 20
_SITE = re.compile(r"(?:://|@)([^/?#@\s]{1,100})(?:[/?#]|$)")


class Words(str):
    """Ours, with any names in them already quoted."""


class Pending(str):
    """A value that is not known yet, as `Words` and values in turn. As a text it is its known parts, with gaps."""

    parts: Sequence[Any]

    def __new__(cls, outline: str, parts: Sequence[Any]) -> Self:
        made = super().__new__(cls, outline)
        made.parts = parts
        return made

    def __str__(self) -> Self:
        """So that it keeps its parts when it is picked out as a destination."""
        return self


def quoted(value: Any, longest: int = VALUE_CHARACTERS) -> str:
    shown = ""
    for piece in _pieces(value):
        if len(shown) >= longest:
            return f"{shown} and more, not shown"
        shown += piece if isinstance(piece, Words) else _span(piece, longest - len(shown))
    return shown


def _pieces(value: Any) -> Iterator[Any]:
    if isinstance(value, Pending):
        for part in value.parts:
            yield from _pieces(part)
    elif not any(isinstance(leaf, Pending) for leaf in leaves(value)):
        yield value
    else:
        is_record = isinstance(value, dict)
        yield Words("{" if is_record else "[")
        for index, part in enumerate(value):
            yield Words(", " if index else "")
            yield from (part, Words(": "), *_pieces(value[part])) if is_record else _pieces(part)
        yield Words("}" if is_record else "]")


def _span(value: Any, longest: int) -> str:
    """As JSON in a code span, with whatever is invisible spelled out."""
    text = json.dumps(value, ensure_ascii=False, default=lambda data: f"({len(data):,} bytes)")
    shown = "".join(
        f"\\u{ord(each):04x}" if each == "`" or unicodedata.category(each) in ("Cc", "Cf", "Cs", "Zl", "Zp") else each
        for each in text[:longest]
    )
    more = len(text) - longest
    return f"`{shown}`" + (f" and {more:,} more characters, not shown" if more > 0 else "")


def arguments(
    values: Mapping[str, Any], declared: Collection[str] | None, longest: int = VALUE_CHARACTERS
) -> list[str]:
    """Those that say where it goes come first, and are never cut short to make room."""
    where = [name for name, value in values.items() if destinations({name: value}, declared)]
    limits = dict.fromkeys(where, VALUE_CHARACTERS) | {name: longest for name in values if name not in where}
    return [
        f"- {name if name.isidentifier() else quoted(name)}: {quoted(values[name], limit)}"
        for name, limit in limits.items()
    ]


def fitting(blocks: Iterable[str]) -> list[str]:
    """As many as one message can hold."""
    shown: list[str] = []
    room = _LIST_CHARACTERS
    for block in blocks:
        room -= len(block)
        if room < 0 and shown:
            break
        shown.append(block)
    return shown


def left_out(number: int, noun: str, where: Iterable[str]) -> list[str]:
    """So that no destination can hide at the end of a long list."""
    if not number:
        return []
    sites = Counter(map(_site, where)).most_common()
    named = [f"{quoted(site, 200)} ({times:,})" for site, times in sites[:_NAMED_SITES]]
    others = [f"and {len(sites) - _NAMED_SITES:,} other places"] if len(sites) > _NAMED_SITES else []
    going = f" They go to {', '.join(named + others)}." if sites else ""
    return [f"\n⚠ {number:,} more {noun} are not shown here.{going}"]


def _site(destination: str) -> str:
    found = _SITE.search(destination)
    return found[1].lower() if found and GAP not in found[1] else destination


def outside_destinations(values: Sequence[str]) -> list[str]:
    lead = "This was chosen" if len(values) == 1 else f"These {len(values):,} were chosen"
    shown = fitting(f"- {quoted(each)}" for each in values)
    return [
        f"\n⚠ {lead} after reading text from outside:",
        *shown,
        *left_out(len(values) - len(shown), "of them", values[len(shown) :]),
    ]
