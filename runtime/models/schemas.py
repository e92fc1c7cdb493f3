"""JSON schemas as models are given them."""

import json
from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import lru_cache
from typing import Any

from pydantic import BaseModel

_HOLD_NAMES = ("properties", "$defs")
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
_MOST_OPTIONAL = 24
_MOST_UNIONS = 16


@lru_cache(maxsize=1024)
def _schema_of(model: type[BaseModel]) -> dict[str, Any]:
    schema: dict[str, Any] = untitled(model.model_json_schema())
    return schema


def of_output(output: type[BaseModel], choices: Mapping[str, Sequence[str] | None]) -> dict[str, Any]:
    """The output's schema, with these fields limited to these values, or with None left out.

    A field is meant wherever it stands, unless it is written as `Model.field`.
    """
    if not choices:
        return _schema_of(output)
    schema = deepcopy(_schema_of(output))
    definitions = schema.get("$defs", {})
    for title, model in {output.__name__: schema, **definitions}.items():
        for name in list(model.get("properties", ())):
            if values := choices.get(f"{title}.{name}", choices.get(name, ())):
                model["properties"][name] = {"type": "string", "enum": list(values)}
            elif values is None and ("default" in model["properties"][name] or name not in model.get("required", ())):
                del model["properties"][name]
                if name in model.get("required", ()):
                    model["required"].remove(name)
    while unused := [name for name in definitions if f'"#/$defs/{name}"' not in json.dumps(schema)]:
        del definitions[unused[0]]
    return schema


def untitled(schema: Any) -> Any:
    """Titles only repeat the field names, and every token is paid for."""
    if isinstance(schema, list):
        return [untitled(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: {name: untitled(each) for name, each in part.items()} if key in _HOLD_NAMES else untitled(part)
        for key, part in schema.items()
        if key != "title"
    }


def instruction(schema: dict[str, Any]) -> str:
    """In TypeScript's notation, which says the same as JSON Schema in a third of the tokens."""
    types = [f"type {name} = {_outline(part)}" for name, part in schema.get("$defs", {}).items()]
    return "\n".join([f"\n\nAnswer with JSON only, of this type: {_outline(schema)}", *types])


def _outline(part: Any) -> str:
    if not isinstance(part, dict):
        return "any"
    remarks = [part.get("description"), part.get("format"), part.get("pattern")]
    remarks += [f"{bound} {part[bound]}" for bound in _BOUNDS if bound in part]
    said = "; ".join(" ".join(str(each).split()) for each in remarks if each)
    return _bare_outline(part) + (f" /* {said} */" if said else "")


def _bare_outline(part: dict[str, Any]) -> str:
    if "$ref" in part:
        return str(part["$ref"]).rpartition("/")[2]
    if "enum" in part or "const" in part:
        return "|".join(json.dumps(each, ensure_ascii=False) for each in part.get("enum") or [part["const"]])
    if choices := part.get("anyOf") or part.get("oneOf") or part.get("allOf"):
        return "|".join(map(_outline, choices))
    if "prefixItems" in part:
        return f"[{', '.join(map(_outline, part['prefixItems']))}]"
    if part.get("type") == "array":
        inner = _outline(part.get("items"))
        return f"{inner}[]" if inner.isidentifier() else f"({inner})[]"
    if part.get("type") != "object":
        return str(part.get("type", "any"))
    fields = []
    for name, each in part.get("properties", {}).items():
        key = name if name.isidentifier() else json.dumps(name, ensure_ascii=False)
        fields.append(f"{key}{'' if name in part.get('required', ()) else '?'}: {_outline(each)}")
    further = [f"[key: string]: {_outline(part['additionalProperties'])}"] if part.get("additionalProperties") else []
    return "{" + ", ".join(fields + further) + "}"


def can_be_enforced(schema: dict[str, Any]) -> bool:
    """By Anthropic, which also limits the number of optional fields and of unions."""
    models = [schema, *schema.get("$defs", {}).values()]
    optional = sum(len(each.get("properties", {})) - len(each.get("required", ())) for each in models)
    unions = sum("anyOf" in field for each in models for field in each.get("properties", {}).values())
    return optional <= _MOST_OPTIONAL and unions <= _MOST_UNIONS and _is_closed(schema)


def _is_closed(schema: dict[str, Any]) -> bool:
    """Whether it has no open object, no untyped part and no recursion."""
    definitions = schema.get("$defs", {})

    def closed(part: dict[str, Any], within: tuple[str, ...]) -> bool:
        if name := part.get("$ref", "").rpartition("/")[2]:
            return name not in within and closed(definitions[name], (*within, name))
        if choices := part.get("anyOf") or part.get("oneOf") or part.get("allOf"):
            return all(closed(choice, within) for choice in choices)
        if part.get("type") == "object":
            fields = part.get("properties", {}).values()
            return bool(fields) and not part.get("additionalProperties") and all(closed(f, within) for f in fields)
        if part.get("type") == "array":
            return closed(part.get("items", {}), within)
        return bool(part.keys() & {"type", "enum", "const"})

    return closed(schema, ())
