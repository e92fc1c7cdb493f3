r"""`{{task.part}}` references. A template is read once, so text that a reference brings in stays text.

`\{{` writes two literal braces. `{{a.b?}}` is null if there is no `b`. In a part's name,
`\u007b` writes the character of that number.
"""

import re
from collections import deque
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar, cast

from pydantic_core import to_json

from intents.errors import PermanentError
from intents.wording import clip, count, suggest

T = TypeVar("T")

_TOKEN = re.compile(r"\\\{\{|\{\{([^{}]*)\}\}")
_ESCAPED = re.compile(r"\\u(?![dD][89a-fA-F])([0-9a-fA-F]{4})")  # half of a surrogate pair is no character
_AWKWARD = re.compile(r"[{}.\\]|^\s|\s$")
_INDEX = re.compile(r"(-?[0-9]{1,9})\??")
_LONGEST_DOTTED_KEY = 1000


class Reference(NamedTuple):
    name: str
    path: tuple[str, ...]

    @staticmethod
    def parse(inside: str) -> "Reference":
        name, *path = map(str.strip, inside.split("."))
        if "\\" in inside:
            path = [_ESCAPED.sub(lambda found: chr(int(found[1], 16)), part) for part in path]
        return Reference(name, tuple(path))

    def __str__(self) -> str:
        return "{{" + clip(".".join((self.name, *self.path)), 100) + "}}"

    def follow(self, value: Any) -> Any:
        """The part of `value` that the path names. Any part of null is null, as a skipped task has no parts."""
        parts = deque(self.path)
        while parts and value is not None:
            part = parts.popleft()
            if isinstance(value, dict):
                while parts and _starts_a_key(part, value):
                    part = f"{part}.{parts.popleft()}"  # a column such as "Invoice no." or "user.name"
                if part not in value and not part.endswith("?"):
                    raise PermanentError(f"{self}: there is no '{clip(part, 100)}'.{suggest(part, value)}")
                value = value.get(part if part in value else part[:-1])
            elif isinstance(value, list):
                index = int(found[1]) if (found := _INDEX.fullmatch(part)) else None
                if index is not None and -len(value) <= index < len(value):
                    value = value[index]
                elif index is not None and part.endswith("?"):
                    return None
                else:
                    raise PermanentError(f"{self}: a list of {count(len(value), 'item')} has no '{clip(part, 100)}'.")
            else:
                raise PermanentError(f"{self}: {clip(to_json(value).decode(), 60)} has no part '{clip(part, 100)}'.")
        return value


def _starts_a_key(part: str, value: dict[str, Any]) -> bool:
    return part not in value and len(part) < _LONGEST_DOTTED_KEY and any(key.startswith(f"{part}.") for key in value)


def pointing(name: str, *path: str) -> str:
    """A reference to that part, whatever it is called."""
    parts = (_AWKWARD.sub(lambda found: f"\\u{ord(found[0]):04x}", part) for part in path)
    return "{{" + ".".join((name, *parts)) + "}}"


def literal(value: T) -> T:
    """A template that gives this very value."""
    return rewritten(value, lambda text: text.replace("{{", "\\{{"))


def renamed(template: T, old: str, new: str) -> T:
    """With every reference to `old` made one to `new`."""

    def token(found: re.Match[str]) -> str:
        name, dot, path = (found[1] or "").partition(".")
        return "{{" + new + dot + path + "}}" if name.strip() == old else found[0]

    return rewritten(template, lambda text: _TOKEN.sub(token, text))


def rewritten(value: T, rewrite: Callable[[str], str]) -> T:
    """With each text in it, at any depth, put through `rewrite`."""
    if isinstance(value, dict):
        return cast(T, {key: rewritten(part, rewrite) for key, part in value.items()})
    if isinstance(value, list | tuple):
        return cast(T, [rewritten(part, rewrite) for part in value])
    return cast(T, rewrite(value)) if isinstance(value, str) else value


def references(template: Any) -> list[Reference]:
    found, parts = [], [template]
    for part in parts:
        if isinstance(part, str):
            if "{{" in part:
                found += [Reference.parse(token[1]) for token in _TOKEN.finditer(part) if token[1] is not None]
        elif isinstance(part, dict):
            parts += part.values()
        elif isinstance(part, (list, tuple)):
            parts += part
    return found


def pieces_of(text: str) -> list[str]:
    """Cut before and after each reference and each escape."""
    cuts = [0, *(edge for token in _TOKEN.finditer(text) for edge in token.span()), len(text)]
    return [text[start:end] for start, end in pairwise(cuts) if start < end]


def sole_reference(text: str) -> Reference | None:
    found = _TOKEN.fullmatch(text)
    return Reference.parse(found[1]) if found and found[1] is not None else None


def resolve(template: Any, values: Mapping[str, Any]) -> Any:
    """Fill in a template. A string that is exactly one reference keeps the value's type."""
    if isinstance(template, str):
        if "{{" not in template:
            return template
        if reference := sole_reference(template):
            return reference.follow(values[reference.name])
        return _TOKEN.sub(lambda found: _inline(found[1], values), template)
    if isinstance(template, dict):
        return {key: resolve(part, values) for key, part in template.items()}
    if isinstance(template, list | tuple):
        return [resolve(part, values) for part in template]
    return template


def as_text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else to_json(value).decode()


def _inline(inside: str | None, values: Mapping[str, Any]) -> str:
    if inside is None:
        return "{{"
    reference = Reference.parse(inside)
    return as_text(reference.follow(values[reference.name]))
