"""`{{name}}` in a procedure's words stands for its data. A secret stays a placeholder until the browser types it."""

import re
from collections.abc import Mapping
from typing import Any

from intents.references import rewritten

BUILT_IN = ("unique", "today", "url")

_PLACEHOLDER = re.compile(r"\{\{\s*([\w][\w -]*?)\s*\}\}")
_SECRET = re.compile(r"pass(?:wor[dt]|wd|code|phrase)|pwd|secret", re.IGNORECASE)


def name_of(written: str) -> str:
    return "_".join(str(written).lower().split())


def placeholders_in(text: str) -> list[str]:
    return [name_of(each) for each in _PLACEHOLDER.findall(text)]


def around_placeholders(text: str) -> list[str]:
    """Plain text at the even places, and placeholders at the odd."""
    return ["{{" + each + "}}" if place % 2 else each for place, each in enumerate(_PLACEHOLDER.split(text))]


def is_secret(name: str) -> bool:
    return _SECRET.search(name) is not None


def filled(template: Any, data: Mapping[str, str]) -> Any:
    return rewritten(template, lambda text: _PLACEHOLDER.sub(lambda at: data.get(name_of(at[1]), at[0]), text))


def abstracted(value: Any, data: Mapping[str, str]) -> Any:
    """With a placeholder wherever a value of the data stands as a whole word. Of equal values, the first is meant."""
    names = {each: name for name, each in reversed(list(data.items())) if each.strip()}
    if not names:
        return value
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})(?!\w)")
    return rewritten(value, lambda text: pattern.sub(lambda found: "{{" + names[found[0]] + "}}", text))
