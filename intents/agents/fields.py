"""The fields that go into and come out of an agent or a step, and the checking of values against them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    TypeAdapter,
    ValidationError,
    create_model,
    model_validator,
)
from pydantic.alias_generators import to_camel
from pydantic_core import from_json

from intents import limits
from intents.base import Value
from intents.references import as_text
from intents.wording import clip, suggest

FieldType = Literal["string", "number", "integer", "boolean", "date", "array", "object", "any"]
FieldName = Annotated[str, Field(pattern=r"^[^\W_][\w-]*$", max_length=64)]

_SYNONYMS = {"text": "string", "float": "number", "int": "integer", "bool": "boolean", "list": "array"}
_PYTHON_TYPES: dict[FieldType, Any] = {
    "string": str,
    "number": FiniteFloat,
    "integer": int,
    "boolean": bool,
    "date": date,
    "array": list[Any],
    "object": dict[str, Any],
    "any": Any,
}
_WORDS: dict[FieldType, str] = {
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "yes or no",
    "date": "a date as YYYY-MM-DD",
    "array": "a list",
    "object": "a JSON object",
    "any": "any value",
}
_ADAPTERS = {name: TypeAdapter(kind) for name, kind in _PYTHON_TYPES.items()}


class Camel(Value):
    """Data whose JSON keys are in camelCase."""

    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True)


class Authored(Camel):
    """What clients write. Many send null for whatever they leave out."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        if not isinstance(given, dict) or None not in given.values():
            return given
        return {key: each for key, each in given.items() if each is not None}


def _type_named(name: Any) -> Any:
    return _SYNONYMS.get(plain := name.strip().lower(), plain) if isinstance(name, str) else name


class FieldSpec(Authored):
    field_name: FieldName
    type: Annotated[FieldType, BeforeValidator(_type_named)] = "string"
    required: bool = True
    default: Any = None
    description: str = Field(default="", max_length=500)

    @model_validator(mode="after")
    def _default_fits(self) -> Self:
        if self.is_given(self.default):
            self.converted(self.default)
        return self

    @property
    def is_needed(self) -> bool:
        return self.required and not self.is_given(self.default)

    @property
    def question(self) -> str:
        about = f" ({self.description.rstrip('.')})" if self.description else ""
        hint = "" if self.type in ("string", "any") else f" Give {_WORDS[self.type]}."
        return f"What should '{self.field_name}' be{about}?{hint}"

    def is_given(self, value: Any) -> bool:
        """A form sends an empty text for whatever was left blank."""
        return value is not None and (value != "" or self.type == "string")

    def converted(self, value: Any) -> Any:
        """As JSON of this type. Text is read as people type it, and anything can be text."""
        given, adapter = value, _ADAPTERS[self.type]
        if self.type == "string":
            return as_text(value)
        if isinstance(value, str) and self.type != "any":
            value = _from_text(value.strip(), self.type)
        if not (isinstance(value, bool) and self.type in ("number", "integer", "date")):
            with suppress(ValidationError):
                found = adapter.dump_python(adapter.validate_python(value), mode="json")
                is_whole = self.type == "number" and found.is_integer() and abs(found) < 2**53
                return value if self.type == "number" and isinstance(value, int) else int(found) if is_whole else found
        raise ValueError(f"'{self.field_name}' must be {_WORDS[self.type]}, not {clip(repr(given), 60)}")


def _from_text(text: str, kind: FieldType) -> Any:
    if kind == "date":  # or a number would be read as seconds since 1970
        return text if re.match(r"\d{4}-", text) else None
    if kind == "object" or (kind == "array" and text.startswith("[")):
        try:
            return from_json(text, allow_inf_nan=False)
        except ValueError:
            return None
    if kind == "array":
        return [each.strip() for each in text.split("\n" if "\n" in text else ",") if each.strip()]
    return text


def _distinct(fields: tuple[FieldSpec, ...]) -> tuple[FieldSpec, ...]:
    seen = set()
    for each in fields:
        if (name := loosely(each.field_name)) in seen:
            raise ValueError(f"two fields are called '{each.field_name}'")
        seen.add(name)
    return fields


Schema = Annotated[tuple[FieldSpec, ...], Field(max_length=limits.AGENT_FIELDS), AfterValidator(_distinct)]


def loosely(name: str) -> str:
    """`customerName` and `customer_name` are one name."""
    return re.sub(r"[\s_-]", "", name).casefold()


def can_feed(source: FieldType, target: FieldType) -> bool:
    """Whether a value of the one type may turn out to be of the other."""
    return source == target or bool({source, target} & {"string", "any"}) or {source, target} == {"number", "integer"}


class Checked(NamedTuple):
    values: dict[str, Any]
    """Every field, with its default or null where it has no value."""
    missing: list[FieldSpec]
    wrong: dict[str, str]
    """What is wrong, by the field's name."""

    @property
    def faults(self) -> list[str]:
        return [*self.wrong.values(), *(f"'{each.field_name}' is missing." for each in self.missing)]


def checked(fields: Sequence[FieldSpec], given: Mapping[str, Any]) -> Checked:
    if len(given) > len(fields) + limits.AGENT_FIELDS:  # too many to name each
        return Checked({}, [], {"": f"There are {len(given):,} values, and the fields are only {len(fields)}."})
    found, by_name = Checked({}, [], {}), {loosely(each.field_name): each for each in fields}
    names = [each.field_name for each in fields]
    for name in (name for name in given if loosely(name) not in by_name):
        found.wrong[name] = f"There is no field '{clip(name, 64)}'.{suggest(name, names)}"
    values = {loosely(name): value for name, value in given.items()}
    for name, field in by_name.items():
        value = values[name] if field.is_given(values.get(name)) else field.default
        found.values[field.field_name] = None
        if field.is_given(value):
            try:
                found.values[field.field_name] = field.converted(value)
            except ValueError as error:
                found.wrong[field.field_name] = f"{error}."
        elif field.required:
            found.missing.append(field)
    return found


def model_of(fields: Sequence[FieldSpec], *, all_optional: bool = False) -> type[BaseModel]:
    """The type of a model's answer. It must write every key, and null where there is nothing."""
    return _model(
        tuple((each.field_name, each.type, each.description, each.is_needed and not all_optional) for each in fields)
    )


@lru_cache(maxsize=256)
def _model(fields: tuple[tuple[str, FieldType, str, bool], ...]) -> type[BaseModel]:
    """Cached, as a class is slow to make and stays in other caches."""
    cells: dict[str, Any] = {}
    for number, (name, kind, about, is_needed) in enumerate(fields):
        if is_needed:
            cells[f"f{number}"] = _PYTHON_TYPES[kind], Field(alias=name, description=about or None)
        else:
            cells[f"f{number}"] = _PYTHON_TYPES[kind] | None, Field(None, alias=name, description=about or None)
    keys: dict[str, Any] = {"required": [name for name, *_ in fields]}
    return create_model("Fields", __config__=ConfigDict(json_schema_extra=keys, serialize_by_alias=True), **cells)
