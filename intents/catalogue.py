"""The loaded roles and intent types, as pure code sees them."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel

from intents.base import Intent, type_name
from intents.performer import Effect, Performer

Reach = Literal["routed", "command", "internal", "saved"]
"""Who can pick a role: the router and the planner too, only a /command, or only the daemon.

A saved agent is picked by the router or its /command. No task can name it, as no worker has it as a role of its own.
"""


def connector_of(name: str) -> str:
    """From the name or an alias of an intent type."""
    return name.partition(".")[0]


@dataclass(frozen=True)
class IntentType:
    name: str
    description: str
    effect: Effect
    model: type[Intent]
    output: type[BaseModel] | None
    aliases: tuple[str, ...]
    at_home: bool
    plannable: bool

    @classmethod
    def of(cls, performer: Performer) -> "IntentType":
        name = type_name(performer.intent) or ""
        summary = inspect.cleandoc(performer.intent.__doc__ or name).partition("\n")[0]
        return cls(
            name,
            summary,
            performer.effect,
            performer.intent,
            performer.output,
            performer.aliases,
            performer.at_home,
            performer.plannable,
        )

    @cached_property
    def parameters(self) -> list[str]:
        return [info.alias or name for name, info in self.model.model_fields.items() if name != "type"]

    @cached_property
    def schema(self) -> dict[str, Any]:
        """The JSON schema of the arguments."""
        schema = self.model.model_json_schema()
        if "$ref" in schema:
            schema = {**schema["$defs"][self.model.__name__], "$defs": schema["$defs"]}
        properties = {name: part for name, part in schema["properties"].items() if name != "type"}
        return {key: part for key, part in schema.items() if key != "description"} | {"properties": properties}


@dataclass(frozen=True)
class RoleType:
    name: str
    description: str
    output: type[BaseModel] | None = None
    reach: Reach = "routed"
    examples: tuple[str, ...] = ()
    on: tuple[str, ...] = ()

    @property
    def can_be_a_task(self) -> bool:
        return self.reach in ("routed", "command")

    @property
    def is_routed(self) -> bool:
        return self.reach in ("routed", "saved")


@dataclass(frozen=True, eq=False)
class Catalogue:
    """Equal only to itself, so that what is worked out from one can be cached."""

    intents: Mapping[str, IntentType] = field(default_factory=dict)
    roles: Mapping[str, RoleType] = field(default_factory=dict)

    def intent(self, name: str) -> IntentType | None:
        return self.intents.get(name) or self._aliases.get(name)

    def listeners(self, event: str) -> list[str]:
        return [role.name for role in self._listening if any(fnmatchcase(event, name) for name in role.on)]

    @cached_property
    def _listening(self) -> list[RoleType]:
        return [role for role in self.roles.values() if role.on]

    @cached_property
    def _aliases(self) -> dict[str, IntentType]:
        return {alias: kind for kind in self.intents.values() for alias in kind.aliases}
