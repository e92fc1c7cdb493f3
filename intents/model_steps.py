"""Small jobs for a model, as intent types, so that a graph can give them data and rely on the type of their output."""

from typing import Any, Literal

from pydantic import Field

from intents.base import Intent, Value
from intents.data.steps import FileData

ROLES = {
    "model.extract": "extractor",
    "model.classify": "classifier",
    "model.write": "writer",
    "agent.llm": "agent-step",
}
"""Whose prompt, model and budget each has."""


class Wanted(Value):
    name: str = Field(min_length=1, max_length=200)
    type: Literal["text", "number", "date", "boolean"] = "text"


class ModelIntent(Intent):
    instruction: str = ""
    data: Any = None
    images: tuple[FileData, ...] = ()
    only: str = Field(default="", description="Of the data's rows, show the model only this field")


class Extract(ModelIntent):
    """Have a model find records with these fields in the data."""

    type: Literal["model.extract"] = "model.extract"
    fields: tuple[Wanted, ...] = Field(min_length=1, max_length=50)


class Classify(ModelIntent):
    """Have a model choose the label that fits the data."""

    type: Literal["model.classify"] = "model.classify"
    labels: tuple[str, ...] = Field(min_length=2, max_length=100)


class Write(ModelIntent):
    """Have a model write a text, such as a summary of the data."""

    type: Literal["model.write"] = "model.write"
