"""Rich messages (Bot API 10.1), which have blocks in place of text. The library does not read them."""

from collections.abc import Iterable, Iterator
from typing import Any

Json = dict[str, Any]
_Line = list[tuple[str, Json | None]]
"""Pieces of text, each with its entity if that says more than how it looks."""

_FILES = ("photo", "video", "animation", "audio", "voice_note", "document")


def as_plain(message: Json) -> Json:
    """The same message with text and entities, as any other has."""
    if "reply_to_message" in message:
        message = message | {"reply_to_message": as_plain(message["reply_to_message"])}
    if "rich_message" not in message:
        return message
    text, offset, entities = "", 0, []
    for line in _lines(message["rich_message"]):
        for piece, entity in [*line, ("\n", None)]:
            length = len(piece.encode("utf-16-le")) // 2
            if entity and length:
                entities.append(entity | {"offset": offset, "length": length})
            text, offset = text + piece, offset + length
    return message | {"text": text.removesuffix("\n"), "entities": entities}


def _lines(block: Json) -> Iterator[_Line]:
    """By the fields that blocks share, so that a kind added later still gives its words."""
    if block.get("type") in _FILES:
        yield [(f"[{block['type'].replace('_', ' ')}, not read]", None)]
    yield from _filled(block, "summary", "text", "expression")
    for inner in block.get("blocks", ()):
        yield from _lines(inner)
    for item in block.get("items", ()):
        box = ("[x] " if item.get("is_checked") else "[ ] ") if item.get("has_checkbox") else ""
        first, *rest = list(_lines(item)) or [[]]
        yield [(f"{item.get('label') or '-'} {box}", None), *first]
        yield from ([("  ", None), *line] for line in rest)
    for row in block.get("cells", ()):
        yield [piece for cell in row for piece in [(" | ", None), *_pieces(cell)]][1:]
    yield from _filled(block, "caption", "credit")


def _filled(block: Json, *fields: str) -> Iterable[_Line]:
    return filter(None, (_pieces(block.get(name)) for name in fields))


def _pieces(text: Any) -> _Line:
    if isinstance(text, list):
        return [piece for each in text for piece in _pieces(each)]
    if not isinstance(text, dict):
        return [(text, None)] if text else []
    inner = _pieces(text.get("text") or text.get("alternative_text") or text.get("expression"))
    match text:
        case {"type": "url", "url": address}:
            entity = {"type": "text_link", "url": address}
        case {"type": "text_mention", "user": user}:
            entity = {"type": "text_mention", "user": user}
        case {"type": "mention"}:
            entity = {"type": "mention"}
        case _:
            return inner
    return [("".join(piece for piece, _ in inner), entity)]
