"""Builds an intent from its arguments, and words what pydantic finds wrong with any data."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from inspect import isclass
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails, PydanticUndefined

from intents.base import Intent
from intents.catalogue import IntentType
from intents.errors import PermanentError
from intents.references import references
from intents.wording import clip, suggest


def build(kind: IntentType, args: Mapping[str, Any]) -> Intent:
    try:
        return kind.model.model_validate(args)
    except ValidationError as error:
        faults = " ".join(describe(detail, kind.parameters) for detail in error.errors())
        raise PermanentError(f"Wrong arguments for {kind.name}: {faults}") from None


def defaults(model: type[Intent], given: Collection[str]) -> dict[str, Any]:
    """The arguments that were left out and yet have a value."""
    fields = {field.alias or name: field for name, field in model.model_fields.items() if name != "type"}
    left_out = {name: each.default for name, each in fields.items() if name not in given and not each.is_required()}
    return {name: value for name, value in left_out.items() if value not in (PydanticUndefined, None, "", (), [], {})}


def template_faults(kind: IntentType, args: dict[str, Any]) -> list[str]:
    """What is wrong with a task's arguments, as far as can be told before references have values."""
    try:
        kind.model.model_validate(args)
    except ValidationError as error:
        return [describe(detail, kind.parameters) for detail in error.errors(include_url=False) if _certain(detail)]
    return []


def describe(detail: ErrorDetails, known: Collection[str] = (), skip: int = 0) -> str:
    """One fault as a sentence. `skip` drops the start of its location, which the caller has named."""
    place = clip(".".join(str(part) for part in detail["loc"][skip:]), 100)
    if detail["type"] == "extra_forbidden":
        return f"'{place}' is unknown.{suggest(str(detail['loc'][-1]), known)}"
    if detail["type"] == "missing":
        return f"'{place}' is missing."
    message = detail["msg"].removeprefix("Value error, ").replace("a valid tuple", "a valid list")
    if detail["type"] == "string_pattern_mismatch":
        is_name = "\\w" in str(detail.get("ctx"))
        message = "use only letters, digits, '_' and '-'" if is_name else "it holds a character that is not allowed"
    given = "" if isinstance(detail["input"], dict | list | bytes) else f" (got {clip(repr(detail['input']), 60)})"
    return f"'{place}': {message}{given}." if place else f"{message}{given}."


def describe_in(model: type[BaseModel], detail: ErrorDetails) -> str:
    """For a fault at any depth of a model: an unknown key is compared with those of its own table."""
    return describe(detail, _keys(_innermost(model, detail["loc"][:-1])))


def _keys(table: type[BaseModel]) -> dict[str, FieldInfo]:
    return {field.alias or name: field for name, field in table.model_fields.items()}


def _innermost(table: type[BaseModel], place: Sequence[str | int]) -> type[BaseModel]:
    choices: list[type[BaseModel]] = []
    for part in place:
        if field := _keys(table).get(str(part)):
            choices = list(_tables_in(field.annotation)) or [table]
            table = choices[0]
        else:  # the tag of a union's member
            table = next((each for each in choices if getattr(_keys(each).get("type"), "default", 0) == part), table)
    return table


def _tables_in(annotation: Any) -> Iterator[type[BaseModel]]:
    for part in get_args(annotation):
        yield from _tables_in(part)
    if not get_args(annotation) and isclass(annotation) and issubclass(annotation, BaseModel):
        yield annotation


def _certain(detail: ErrorDetails) -> bool:
    if detail["type"] in ("missing", "extra_forbidden"):
        return True
    if not isinstance(detail["input"], str) and detail["type"].endswith("_type"):
        return True
    return not references(detail["input"])
