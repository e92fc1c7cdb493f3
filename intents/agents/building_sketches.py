"""What models write for the builder.

Every list and text is bounded, as a small model otherwise writes on until it runs out of tokens. Keys that are not
asked for are passed over, so a model has no way to name a stage or to save.
"""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from intents.agents.fields import FieldType
from intents.base import Value

QUESTIONS = 3

Topic = Literal["this agent", "another agent", "something else"]
Name = Annotated[str, Field(max_length=80)]
Line = Annotated[str, Field(max_length=300)]
Prompt = Annotated[str, Field(max_length=1500)]
Key = Annotated[
    str,
    Field(max_length=64),
    BeforeValidator(lambda name: re.sub(r"[^\w-]+", "_", name).strip("_") if isinstance(name, str) else name),
]


def _wanting(*keys: Any) -> ConfigDict:
    """A small model passes over whatever it may leave out."""
    return ConfigDict(extra="ignore", json_schema_extra={"required": list(keys)})


class Summary(Value):
    model_config = _wanting("name", "purpose", "takes", "gives", "rules", "services")

    name: Name = ""
    purpose: Line = ""
    takes: tuple[Line, ...] = Field(default=(), max_length=8)
    gives: tuple[Line, ...] = Field(default=(), max_length=8)
    rules: tuple[Line, ...] = Field(default=(), max_length=12)
    services: tuple[Name, ...] = Field(default=(), max_length=4)


class Interview(Value):
    model_config = _wanting("topic", "summary", "questions")

    topic: Topic = "this agent"
    summary: Summary = Summary()
    questions: Annotated[
        tuple[Line, ...],
        Field(max_length=QUESTIONS),
        BeforeValidator(lambda asked: asked[:QUESTIONS] if isinstance(asked, list) else asked),
    ] = ()


class FieldSketch(Value):
    model_config = _wanting("name", "type")

    name: Key
    type: FieldType = "string"
    about: Line = ""
    optional: bool = False
    source: Name = ""


Fields = Annotated[tuple[FieldSketch, ...], Field(max_length=10)]


class StepSketch(Value):
    model_config = _wanting("name", "kind", "uses", "prompt", "takes", "gives")

    name: Name = ""
    kind: Literal["llm", "agent", "workflow"] = "llm"
    uses: Name = ""
    prompt: Prompt = ""
    takes: Fields = ()
    gives: Fields = ()


class Design(Value):
    model_config = _wanting("takes", "steps", "gives")

    takes: Fields = ()
    steps: tuple[StepSketch, ...] = Field(default=(), max_length=8)
    gives: Fields = ()


class Edit(Value):
    model_config = _wanting("do", "step")

    do: Literal["add", "replace", "remove", "move", "rename", "describe", "prompt", "input", "output", "drop"]
    step: Name = ""
    """A step's id, which unlike its number outlasts a change on the canvas. Empty, it means the agent."""
    position: int = Field(default=0, ge=0, le=100)
    text: Prompt = ""
    field: FieldSketch | None = None
    new: StepSketch | None = None


class Changes(Value):
    model_config = _wanting("topic", "edits")

    topic: Topic = "this agent"
    edits: tuple[Edit, ...] = Field(default=(), max_length=8)
    question: Line = ""
