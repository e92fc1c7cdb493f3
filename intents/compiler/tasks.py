"""The pieces that a workflow's tasks are written from."""

from typing import Any, NamedTuple

from intents.compiler.program import Operation
from intents.references import literal

Json = dict[str, Any]


class Result(NamedTuple):
    """How later tasks refer to what an operation gives."""

    task: str
    value: Any
    """A template for its rows, or its text."""
    is_text: bool = False
    probe: str = ""
    """A reference that is empty if it has nothing, where that can be."""


def head_of(operation: Operation) -> Json:
    return _head(operation.name, operation.title, operation.why)


def added_task(name: str, title: str, why: str, intent: str, args: Json, when: Json | None) -> Json:
    """One that no operation stands for."""
    return _head(name, title, why) | {"intent": intent, "args": args} | only_when(when)


def only_when(when: Json | None) -> Json:
    return {} if when is None else {"when": when}


def _head(name: str, title: str, why: str) -> Json:
    return {"id": name, "name": title, "description": literal(why)}
