"""Takes out of an accessibility tree what a person at the screen could not read."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from intents.browser.page import FIELDS, Box, Node, is_usable, name_of

_DOTS = "••••"
_SHORTEST_IN_A_NAME = 4


class Password(NamedTuple):
    value: str
    is_also_text: bool
    """The page says it anyway, as it may if it is "password"."""


def without_passwords(node: Node, passwords: Collection[Password]) -> Node:
    """A field also lends its value to the name of whatever it is a label of."""
    if isinstance(node, str) or not passwords:
        return node
    node = dict(node)
    for value, is_also_text in sorted(passwords, key=lambda each: -len(each.value)):
        if node["role"] in FIELDS:
            if value and node.get("text") == value:
                node["text"] = _DOTS
        elif "name" in node and len(value) >= _SHORTEST_IN_A_NAME and not is_also_text:
            node["name"] = node["name"].replace(value, _DOTS)
    if "children" in node:
        node["children"] = [without_passwords(each, passwords) for each in node["children"]]
    return node


class Span(NamedTuple):
    """What one element holds."""

    texts: Sequence[tuple[str, bool]]
    """In order, each with whether it can be seen."""
    unseen: set[str]
    is_faded: bool
    is_seen: bool
    """It is a control or a picture, and so is seen without any text."""


def without_the_transparent(node: Node, spans: Mapping[Box, Sequence[Span]], in_faded: bool = False) -> Node:
    """The tree does not say which element a node is, so it is known by its box and its words.

    A control keeps its name as `called`, by which it can still be located.
    """
    if isinstance(node, str):
        return node
    here = spans.get(Box(**node["box"]), ()) if "box" in node else ()
    is_seen = any(span.is_seen or any(seen for _, seen in span.texts) for span in here)
    is_faded = in_faded or (not is_seen and any(span.is_faded for span in here))

    def seen_of(text: str) -> str:
        if is_faded:
            return ""
        letters = _letters(text)
        if not any(part in letters for span in here for part in span.unseen):
            return text
        return max(_readings(text, here), key=len, default=text)

    changed: dict[str, Any] = {key: seen_of(node[key]) for key in ("name", "text") if key in node}
    if (here or is_faded) and is_usable(node):
        changed |= {"called": name_of(node), "faded": is_faded}
    if "children" in node and not (node["role"] == "combobox" and is_usable(node)):  # its options can be selected
        inner = in_faded or (is_faded and node["role"] in ("iframe", "combobox"))
        children = (
            seen_of(each) if isinstance(each, str) else without_the_transparent(each, spans, inner)
            for each in node["children"]
        )
        changed["children"] = [each for each in children if each]
    return node | changed


def _readings(text: str, spans: Sequence[Span]) -> Iterator[str]:
    """What can be seen of a text, for each run of the elements' texts that spells it."""
    letters = "".join(text.split())
    for span in spans:
        for first in [index for index, (part, _) in enumerate(span.texts) if letters.startswith(part)]:
            seen: list[bool] = []
            for index in range(first, len(span.texts)):
                part, is_seen = span.texts[index]
                if not letters.startswith(part, len(seen)):
                    break
                seen += [is_seen] * len(part)
            if len(seen) == len(letters):
                marks = iter(seen)
                yield " ".join("".join(each if each.isspace() or next(marks) else " " for each in text).split())


def spans_of(frames: Iterable[tuple[list[Any], list[Any]]]) -> dict[Box, list[Span]]:
    """From what runtime/browser/sight.js gives for each frame."""
    spans: dict[Box, list[Span]] = {}
    for texts, found in frames:
        squeezed = [(_letters(text), is_seen) for text, is_seen in texts]
        for box, start, end, *marks in found:
            unseen = {text for text, is_seen in squeezed[start:end] if not is_seen}
            spans.setdefault(Box(*box), []).append(Span(squeezed[start:end], unseen, *marks))
    return spans


def _letters(text: str) -> str:
    """The tree has its own spacing, and drops zero-width spaces and soft hyphens."""
    return "".join(text.split()).replace("\u200b", "").replace("\xad", "")
