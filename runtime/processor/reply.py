"""The string that the caller gets. Only code can start a line with the mark of a receipt."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from runtime.guards.secrecy import without_keys

TICK = "✓"

_LOOKS_LIKE_TICK = re.compile(
    r"^([^\w\n]*?(?:\d+[.)][^\w\n]*?)?)(?:[✓✔✅☑🗸🗹]\ufe0f?|&(?:check(?:mark)?|#0*1000[34]|#x0*271[34]);)",
    re.MULTILINE | re.IGNORECASE,
)


class Part(NamedTuple):
    kind: Literal["text", "receipt"]
    text: str


def render(parts: Iterable[Part]) -> str:
    texts = (f"{TICK} {unmarked(text)}" if kind == "receipt" else unmarked(text) for kind, text in parts)
    return "\n\n".join(text.strip("\n") for text in texts if text.strip())


def unmarked(text: str) -> str:
    return _LOOKS_LIKE_TICK.sub(r"\1•", without_keys(text).encode(errors="replace").decode())
