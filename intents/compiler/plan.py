"""What a model, or a person in a file, says of a job. It has no task ids, loops or references.

Every list and text is bounded, as a small model otherwise writes on until it runs out of tokens.
"""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from intents.base import Intent, Value
from intents.data.filters import Filter


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | dict) else value


def _as_settings(value: Any) -> Any:
    """People write `{path: a.csv, to: {field: email}}`. A schema that a server can enforce needs a list."""
    if not isinstance(value, dict):
        return value
    return [{"name": name, **(each if isinstance(each, dict) else {"value": each})} for name, each in value.items()]


def _as_text(value: Any) -> Any:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else value


Name = Annotated[str, Field(min_length=1, max_length=80)]
Words = Annotated[str, Field(max_length=80)]
Names = Annotated[tuple[Name, ...], Field(max_length=20), BeforeValidator(_listed)]
Filters = Annotated[tuple[Filter, ...], Field(max_length=8), BeforeValidator(_listed)]
Limit = Annotated[int, Field(ge=0, le=100_000)]
Format = Literal["", "table", "list", "csv", "xlsx", "json"]
Importance = Literal["critical", "normal", "minor"]
FieldType = Literal["", "text", "number", "date", "boolean"]


class Setting(Value):
    name: Name
    value: Annotated[str, Field(max_length=1000), BeforeValidator(_as_text)] = ""
    field: Words = ""


Settings = Annotated[tuple[Setting, ...], Field(max_length=8), BeforeValidator(_as_settings)]


class Source(Value):
    name: Name
    read: Name
    settings: Settings = ()
    where: Filters = ()
    fields: Names = ()
    limit: Limit = 0


class Step(Value):
    name: Name
    do: Name
    on: Names = ()
    per: Literal["", "all", "item"] = ""
    part: Words = ""
    instruction: str = Field(default="", max_length=600)
    fields: Names = ()
    by: Names = ()
    options: Names = ()
    where: Filters = ()
    settings: Settings = ()
    limit: Limit = 0
    only_if: Words = ""


class Delivery(Value):
    to: Name
    on: Names = ()
    settings: Settings = ()
    where: Filters = ()
    format: Format = ""
    fields: Names = ()
    per: Literal["all", "item", "group"] = "all"
    by: Names = ()
    only_new: bool = False
    only_if: Words = ""


class Assumption(Value):
    field: Name
    type: FieldType = ""
    matters: Importance = "normal"
    fallback: Words = ""


class Ambiguity(Value):
    question: str = Field(min_length=1, max_length=200)
    guess: str = Field(default="", max_length=200)


class Plan(Value):
    # A small model passes over whatever it may leave out.
    model_config = ConfigDict(json_schema_extra={"required": ["goal", "sources", "steps"]})

    goal: str = Field(min_length=1, max_length=80)
    sources: tuple[Source, ...] = Field(default=(), max_length=6)
    steps: tuple[Step, ...] = Field(default=(), max_length=16)
    deliver: tuple[Delivery, ...] = Field(default=(), max_length=6)
    schedule: Words = ""
    if_empty: Literal["say", "quiet", "deliver"] = "say"
    assumptions: tuple[Assumption, ...] = Field(default=(), max_length=8)
    unclear: tuple[Ambiguity, ...] = Field(default=(), max_length=3)

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if not (self.sources or self.steps or self.deliver):
            raise ValueError("give at least one of 'sources', 'steps' and 'deliver'")
        return self


class CompilePlan(Intent):
    """Check a plan against its sources, build its workflow, and start or schedule that."""

    type: Literal["plan.compile"] = "plan.compile"
    plan: Plan
    request: str = ""
    own_words: str | None = Field(default=None, description="If given, each recipient, URL or path must be in them")
    earlier: str = Field(default="", description="What a source that reads 'earlier' stands for")
    reusable: bool = Field(default=False, description="Whether the same request may get this plan again")


class RecallPlan(Intent):
    """Give the plan that the same request had last time, unless its run went wrong."""

    type: Literal["plan.recall"] = "plan.recall"
    request: str


class Recalled(Value):
    plan: Plan | None
