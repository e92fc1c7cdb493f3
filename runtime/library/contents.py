from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from intents.base import Intent, type_name
from intents.catalogue import Catalogue, IntentType, RoleType
from intents.errors import PermanentError
from intents.performer import Performer
from intents.wording import suggest
from roles import Role
from runtime.guards.options import AS_WRITTEN, RoleOptions
from runtime.library.prompts import Prompts

AnyRole = Role[Any, Any]


class Library:
    """One consistent set of roles and performers. A turn or task keeps the one it started with."""

    def __init__(
        self,
        roles: Iterable[AnyRole],
        performers: Iterable[Performer],
        prompt_folder: Path | None = None,
        options: Mapping[str, RoleOptions] | None = None,
    ) -> None:
        """Blocks while it reads the prompts."""
        prompts, options, every = Prompts(prompt_folder), options or {}, {role.name: role for role in roles}
        self.roles = {
            name: prompts.applied(role, own.prompt_version)
            for name, role in every.items()
            if not (own := options.get(name, AS_WRITTEN)).disabled
        }
        prompts.note_strays([name for name, role in every.items() if role.prompt is not None])
        strays = [
            f"The settings name no role in [roles.{name}].{suggest(name, every)}" for name in options.keys() - every
        ]
        self.faults = [*prompts.faults, *strays]
        self.performers = {type_name(each.intent) or "": each for each in performers}
        self.catalogue = Catalogue(
            {name: IntentType.of(each) for name, each in self.performers.items()},
            {name: _role_type(role) for name, role in self.roles.items()},
        )

    def with_roles(self, more: Iterable[AnyRole]) -> "Library":
        """A copy for one piece of work. A loaded role keeps its name."""
        added, wider = {role.name: role for role in more if role.name not in self.roles}, copy(self)
        wider.roles = self.roles | added
        types = {name: _role_type(role) for name, role in added.items()}
        wider.catalogue = replace(self.catalogue, roles={**self.catalogue.roles, **types})
        return wider

    def abilities(self) -> tuple[str, ...]:
        return (*(f"role:{name}" for name in self.roles), *(f"intent:{name}" for name in self.performers))

    def performer(self, intent: Intent) -> Performer:
        if intent.type not in self.performers:
            raise PermanentError(f"The intent '{intent.type}' has no performer. Add one with @performer.")
        return self.performers[intent.type]

    def kind(self, named: type[Intent] | str) -> IntentType | None:
        return self.catalogue.intent(named if isinstance(named, str) else type_name(named) or "")


def _role_type(role: AnyRole) -> RoleType:
    output = role.output if issubclass(role.output, BaseModel) else None
    on = (role.on,) if isinstance(role.on, str) else tuple(role.on)
    return RoleType(role.name, role.description, output, role.reach, tuple(role.examples), on)
