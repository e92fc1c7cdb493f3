"""Adds skills and servers' tools to what Python defines. Where names clash, what is there already stays."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from types import ModuleType
from typing import NamedTuple

from intents.base import type_name
from intents.performer import Performer
from intents.wording import suggest
from runtime.library.contents import AnyRole
from runtime.library.names import ANSWER_COMMAND, role_name
from runtime.library.places import source_of
from runtime.library.role_files import RoleFiles
from runtime.library.skills import Skills
from runtime.library.wiring import Wiring


class Offer(NamedTuple):
    """What a server adds to the library."""

    role: AnyRole
    performers: Sequence[Performer] = ()
    faults: Sequence[str] = ()
    listed: bool = False
    """Whether the server has ever said what its tools are."""


class Draft:
    def __init__(self, wiring: Wiring, built_in: Collection[ModuleType]) -> None:
        self._wiring = wiring
        self._built_in = {name for name, found in wiring.roles.items() if found.module in built_in}
        self._sources = {name: source_of(found.module) for name, found in wiring.roles.items()}
        self.roles = {name: found.value for name, found in wiring.roles.items()}
        self.performers = {name: found.value for name, found in wiring.performers.items()}
        self.faults: list[tuple[str, Collection[str]]] = [(str(f), self._roles_in(f.module)) for f in wiring.faults]
        """Each with the roles that it concerns."""

    def note_refusals(self, files: RoleFiles) -> None:
        modules = files.modules
        for unit, faults in files.refused.items():
            users = files.with_users([unit])
            roles = {*map(role_name, users), *(role for user in users for role in self._roles_in(modules.get(user)))}
            self.faults += ((_refusal(fault, files.has_good_version(unit)), roles) for fault in faults)

    def add_tools(self, server: str, offer: Offer) -> None:
        self.faults += ((fault, [offer.role.name]) for fault in offer.faults)
        for performer in offer.performers:
            if self.performers.setdefault(name := type_name(performer.intent) or "", performer) is not performer:
                fault = f"The MCP tool {name} is left out, as an intent type has that name. Rename the server."
                self.faults.append((fault, [offer.role.name]))
        known = self._intent_names()
        for name, found in self._wiring.roles.items() if offer.listed else ():
            for tool in found.value.tools:
                if isinstance(tool, str) and tool.startswith(f"{server}.") and tool not in known:
                    problem = f"role '{name}' runs without '{tool}', which the server lacks.{suggest(tool, known)}"
                    self.faults.append((str(found.fault(problem)), [name]))

    def add_skills(self, skills: Skills) -> None:
        for path, fault in skills.refused.items():
            kept = skills.loaded.get(path)
            self.faults.append((_refusal(fault, bool(kept)), [kept.role.name if kept else role_name(path.parent.name)]))
        known = self._intent_names()
        for path, (role, reader, allowed) in sorted(skills.loaded.items(), key=lambda each: each[0]):
            kind = type_name(reader.intent) or ""
            if role.name in self.roles or kind in self.performers:
                where = self._sources.get(role.name, f"the intent type {kind}")
                fault = f"{path}: the name '{role.name}' is already used in {where}. Rename the skill."
                self.faults.append((fault, [role.name]))
            else:
                self.roles[role.name] = replace(role, tools=(*role.tools, *(t for t in allowed if t in known)))
                self.performers[kind], self._sources[role.name] = reader, str(path)

    def add_server_role(self, role: AnyRole) -> None:
        """The owner's own role of that name takes its place."""
        if role.name in self._built_in or role.name == ANSWER_COMMAND:
            role = replace(role, name=f"{role.name}-mcp")
        own = [tool for tool in role.tools if tool not in self._wiring.performers]
        self.roles.setdefault(role.name, replace(role, tools=own))

    def _roles_in(self, module: ModuleType | None) -> list[str]:
        return [name for name, found in self._wiring.roles.items() if found.module is module]

    def _intent_names(self) -> set[str]:
        return {*self.performers, *(alias for each in self.performers.values() for alias in each.aliases)}


def _refusal(fault: str, kept: bool) -> str:
    stop = "" if fault.endswith((".", "?")) else "."
    return f"{fault}{stop} {'Its last good version stays in use.' if kept else 'It is not loaded.'}"
