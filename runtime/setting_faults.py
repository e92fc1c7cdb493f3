"""Words what is wrong with a setting, and finds the file or variable that it came from."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import AliasChoices, BaseModel
from pydantic_core import ErrorDetails
from pydantic_settings import NoDecode, SettingsError
from rapidfuzz import fuzz, process

from intents.arguments import describe_in
from intents.wording import clip, suggest
from runtime.home import Home

_PREFIX = "INTENTD_"
_SECRET = ("key", "token", "redis_url", "webhooks", "mcp", "calendars", "channels")
_FREE_TABLES = ("timeouts", "prices", "channels", "roles", "mcp")

Place = Sequence[str | int]
"""A key, and those of the tables that it is in."""


def overriding(settings: type[BaseModel], place: Place) -> tuple[str, Any] | None:
    """The variable that gives this setting, and its value. A table in a variable is merged with the file's."""
    field = settings.model_fields.get(str(place[0]))
    if field is None:
        return None
    alias = field.validation_alias
    names = alias.choices if isinstance(alias, AliasChoices) else [f"{_PREFIX}{place[0]}"]
    variables = {name.upper(): name for name, value in os.environ.items() if value}
    if (name := next(filter(None, (variables.get(str(each).upper()) for each in names)), None)) is None:
        return None
    value: Any = os.environ[name]
    if len(place) > 1 and NoDecode not in field.metadata:
        value = json.loads(value)
        for part in place[1:]:
            if isinstance(value, dict):
                by_key = {key.lower(): each for key, each in value.items()}
                if str(part).lower() not in by_key:
                    return None
                value = by_key[str(part).lower()]
    return name, value


def source(home: Home, settings: type[BaseModel], place: Place) -> str:
    found = overriding(settings, place) if place else None
    return found[0] if found else str(home.settings)


def named(home: Home, settings: type[BaseModel], key: str) -> str:
    """What to call a setting when telling someone to change it."""
    found = overriding(settings, [key])
    return found[0] if found else f"'{key}' in {home.settings}"


def located(home: Home, settings: type[BaseModel], detail: ErrorDetails) -> str:
    place = _place(detail) or ("model_url",)  # the one rule that spans two keys
    return f"{source(home, settings, place[:-1] if detail['type'] == 'missing' else place)}: {worded(settings, detail)}"


def worded(settings: type[BaseModel], detail: ErrorDetails) -> str:
    place = _place(detail)
    key, detail = str(place[0]) if place else "", detail | {"loc": place}
    is_stray = detail["type"] == "extra_forbidden"
    if is_stray and len(place) == 1:
        if (bare := key.removeprefix(_PREFIX.lower())) in settings.model_fields:
            return f"'{key}' is unknown. In the file it is called '{bare}'."
        if key in ("intentd", "settings"):
            return f"'{key}' is unknown. Remove that heading: settings go at the top of the file."
    hint = _hint(detail, key) + (
        misplaced(settings, place[1:][-1:]) if is_stray or (key in _FREE_TABLES and len(place) == 2) else ""
    )
    if any(word in f"{key}.{place[-1:]}" for word in _SECRET) or "@" in str(detail["input"]):
        detail = detail | {"input": {}}  # keeps a secret out of the message
    return describe_in(settings, detail) + hint


def _place(detail: ErrorDetails) -> tuple[str | int, ...]:
    """pydantic reports a key that has an alias under that."""
    place = detail["loc"]
    is_aliased = place and detail["type"] != "extra_forbidden"
    return (str(place[0]).removeprefix(_PREFIX.lower()), *place[1:]) if is_aliased else place


def misplaced(settings: type[BaseModel], keys: Iterable[str | int]) -> str:
    """In TOML, a line added at the end of the file belongs to the last table."""
    known = (key for key in keys if key in settings.model_fields)
    return "".join(f" If you mean the setting '{key}', move it above the first [table]." for key in known)


def unparsed(error: Exception) -> str:
    """The line itself is not quoted, as it may hold a secret."""
    if isinstance(error, UnicodeDecodeError):
        return "it is in another encoding. Save it as UTF-8."
    advice = (
        "Remove one of the two."
        if re.search("twice|overwrite", str(error))
        else 'Write key = "text", in straight quotes and with plain spaces.'
    )
    return f"{error}. {advice}"


def _hint(detail: ErrorDetails, key: str) -> str:
    place, given = detail["loc"], detail["input"]
    if place == ("rules",) and isinstance(given, dict):
        return " Start each rule with [[rules]], in double brackets."
    if key == "timeouts" and len(place) == 2 and isinstance(given, dict) and given:
        return f' Put a name with a dot in quotes: "{place[1]}.{next(iter(given))}".'
    if key == "prices" and len(place) == 3 and isinstance(given, dict):
        return f' Put a name with a dot in quotes: "{place[1]}.{place[2]}".'
    if detail["type"] == "literal_error" and isinstance(given, str):
        nearest = suggest(given, re.findall(r"'(\w+)'", detail["msg"]))
        return nearest if nearest.endswith("?") else ""
    return ""


def malformed_variable(settings: type[BaseModel], error: SettingsError) -> str:
    key = str(error).split('"')[1]  # the library gives the field in its message only
    name, _ = overriding(settings, [key]) or (key, None)
    return f"{name}: '{key}' must be JSON, with names and text in double quotes. {error.__cause__}."


def stray_variables(settings: type[BaseModel]) -> list[str]:
    """Only warned of, as a role or a container may have its own use for such a name."""
    known = [key.upper() for key in ("home", *settings.model_fields)]
    warnings = []
    for name in sorted(os.environ):
        if name.upper().startswith(_PREFIX) and (key := name.upper().removeprefix(_PREFIX)) not in known:
            nearest = process.extractOne(key, known, scorer=fuzz.ratio, score_cutoff=60)
            advice = f"Did you mean {_PREFIX}{nearest[0]}?" if nearest else "Remove it, unless something else reads it."
            warnings.append(f"The variable {clip(name, 100)} is no setting, and is ignored. {advice}")
    return warnings
