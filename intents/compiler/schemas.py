"""What the compiler learns from an intent type's schemas. It knows no connector by name, only these conventions.

- The one list of records in an output is its table. `columns` describes that table, and `unread` says what it lacks.
- A read that takes `where`, `fields` or `limit` applies them itself.
- A write takes its data in `rows`, in `attachments`, or in its argument for text.
- An argument whose schema has `lookup` names a read that takes that argument and gives its `id`.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from pydantic import BaseModel

from intents.catalogue import IntentType
from intents.data.columns import Column, ColumnType

Schema = Mapping[str, Any]

_ABOUT_THE_TABLE = ("columns", "unread")
_TYPES: dict[str, ColumnType] = {"string": "text", "number": "number", "integer": "number", "boolean": "boolean"}
_FORMATS: dict[str, ColumnType] = {
    "date": "date",
    "date-time": "date",
    "binary": "bytes",
    "email": "email",
    "uri": "url",
}
_DEEPEST = 3


class Output(NamedTuple):
    path: str | None
    """The field that holds the table; "" if the output is one record, and None if only its value can tell."""
    columns: tuple[Column, ...]
    has_unread: bool = False


@lru_cache(maxsize=4096)
def output_of(model: type[BaseModel] | None) -> Output:
    if model is None:
        return Output(None, ())
    schema = model.model_json_schema(mode="serialization")
    every = _column("", schema, schema, 0).parts
    has_unread = any(each.name == "unread" for each in every)
    parts = tuple(each for each in every if each.name not in _ABOUT_THE_TABLE)
    tables = [each for each in parts if each.type == "list" and each.format == "records"]
    if len(tables) == 1:
        return Output(tables[0].name, tables[0].parts, has_unread)
    if not parts or any(each.type == "any" for each in parts):
        return Output(None, (), has_unread)
    return Output("", parts, has_unread)


class Parameter(NamedTuple):
    column: Column
    required: bool


@lru_cache(maxsize=4096)
def parameters_of(kind: IntentType) -> dict[str, Parameter]:
    required = kind.schema.get("required", ())
    return {
        each.name: Parameter(each, each.name in required) for each in _column("", kind.schema, kind.schema, 0).parts
    }


def takes(kind: IntentType, name: str) -> bool:
    """Whether it follows the convention for `where`, `fields`, `limit`, `rows` or `attachments`."""
    if (found := parameters_of(kind).get(name)) is None:
        return False
    parts = {each.name for each in found.column.parts}
    return {
        "where": {"field", "op", "value", "group"} == parts,
        "fields": found.column.type == "list" and not parts,
        "limit": found.column.type == "number",
        "rows": found.column.format == "records",
        "attachments": {"name", "data"} <= parts,
    }[name]


def takes_bytes(kind: IntentType, name: str) -> bool:
    part = _as_schema(kind.schema["properties"][name])
    return any(_as_schema(each).get("format") == "binary" for each in (part, *part.get("anyOf", ())))


def _column(name: str, part: Schema, whole: Schema, depth: int) -> Column:
    about, part = part.get("description", ""), _plain(part, whole)
    kind = part.get("type")
    if kind == "array":
        items = _plain(part.get("items"), whole)
        inner = _column(name, items if items.get("type") != "array" else {}, whole, depth)
        form = "records" if inner.type == "record" else ""
        return Column(name=name, description=about, type="list", format=form, parts=inner.parts)
    if kind == "object" or "properties" in part:
        fields = part.get("properties", {}).items() if depth < _DEEPEST else ()
        parts = tuple(_column(each, _as_schema(schema), whole, depth + 1) for each, schema in fields)
        return Column(name=name, description=about, type="record", parts=parts)
    found = _FORMATS.get(str(part.get("format"))) or _TYPES.get(str(kind), "any")
    values = {str(each): "" for each in part.get("enum", ())}
    return Column(name=name, description=about, type=found, values=values, has_all_values=bool(values))


def _plain(part: Any, whole: Schema) -> Schema:
    """Without references, and with the first of several types that is not null."""
    for _ in range(8):
        part = _as_schema(part)
        if "$ref" in part:
            part = whole.get("$defs", {}).get(str(part["$ref"]).rpartition("/")[2])
        elif choices := part.get("anyOf") or part.get("oneOf"):
            part = next((each for each in choices if _as_schema(each).get("type") != "null"), None)
        elif isinstance(part.get("type"), list):
            return {**part, "type": next((each for each in part["type"] if each != "null"), None)}
        else:
            return _as_schema(part)
    return {}


def _as_schema(part: Any) -> Schema:
    return part if isinstance(part, Mapping) else {}
