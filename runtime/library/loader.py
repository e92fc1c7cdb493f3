"""Puts the library together from all its sources, and again when one of them changes."""

import asyncio
import threading
import time
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol

import structlog

from runtime.guards.options import RoleOptions
from runtime.library import packages
from runtime.library.contents import Library
from runtime.library.draft import Draft, Offer
from runtime.library.role_files import RoleFiles
from runtime.library.skills import Skills
from runtime.library.stamps import entries, stamp
from runtime.library.wiring import Wiring, WiringError

log = structlog.get_logger()

_LOOK_EVERY = 0.1
_SAVING_TAKES = 0.02


class ToolServer(Protocol):
    name: str
    offer: Offer
    state: str
    trouble: str | None


class Loader:
    def __init__(
        self,
        folder: Path,
        skills: Path | None = None,
        servers: Sequence[ToolServer] = (),
        prompts: Path | None = None,
        options: Mapping[str, RoleOptions] | None = None,
        strict: bool = True,
    ) -> None:
        """Blocks. If `strict`, raises WiringError: a daemon does not start with a broken role file."""
        self.servers = servers
        self._prompts, self._options = prompts, options
        self._prompt_folders = [folder / "prompts", *filter(None, [prompts])]
        self._names = [server.name for server in servers]
        self._built_in = packages.built_in()
        self._installed, self._package_faults = packages.installed(self._built_in, self._names)
        self._files, self._skills = RoleFiles(folder), Skills(skills, folder)
        self._waiting, self._updating = asyncio.Lock(), threading.Lock()
        self._faults: list[tuple[str, Collection[str]]] = []
        self._offers: list[Offer] = []
        self.library: Library
        self._update(self._scan(), strict)
        self._looked = time.monotonic()

    @property
    def faults(self) -> list[str]:
        """Why files, packages or tools are not in use as they are now."""
        return [fault for fault, _ in self._faults]

    def faults_of(self, role: str) -> list[str]:
        """The faults of the file that has this role, or that is named after it."""
        return [fault for fault, roles in self._faults if role in roles]

    async def current(self) -> Library:
        """The library as its sources are now, with the last good version of each broken one."""
        if self._is_due():
            async with self._waiting:
                if self._is_due():
                    await self.refresh()
        return self.library

    async def refresh(self) -> None:
        await asyncio.to_thread(self._reload_if_changed)
        self._looked = time.monotonic()

    def _is_due(self) -> bool:
        return time.monotonic() - self._looked > _LOOK_EVERY or self._offers != [each.offer for each in self.servers]

    def _reload_if_changed(self) -> None:
        with self._updating:  # a caller that is cancelled leaves its thread running
            if self._scan() != self._seen:
                time.sleep(_SAVING_TAKES)  # an editor may first empty or remove the file, which is no version of it
                self._update(self._scan())
                log.info("roles reloaded")

    def _scan(self) -> tuple[Any, Any, list[Offer], Any]:
        prompts = {
            each.path: stamp(each) for folder in self._prompt_folders for each in entries(folder) if each.is_file()
        }
        return self._files.scan(), self._skills.scan(), [server.offer for server in self.servers], prompts

    def _wired(self, files: Collection[ModuleType]) -> Wiring:
        return Wiring([*self._built_in, *self._installed, *files], self._names)

    def _update(self, seen: tuple[Any, Any, list[Offer], Any], strict: bool = False) -> None:
        self._seen = stamps, skills, offers, _ = seen
        self._files.update(stamps, lambda modules: self._wired(modules).faults)
        self._skills.update(skills)
        wiring = self._wired(self._files.modules.values())
        if strict and (wiring.faults or self._files.refused):
            raise WiringError([*(f for each in self._files.refused.values() for f in each), *map(str, wiring.faults)])
        draft = Draft(wiring, self._built_in)
        draft.faults += ((fault, ()) for fault in self._package_faults)
        draft.note_refusals(self._files)
        for name, offer in zip(self._names, offers, strict=True):
            draft.add_tools(name, offer)
        draft.add_skills(self._skills)
        for offer in offers:
            draft.add_server_role(offer.role)
        library = Library(draft.roles.values(), draft.performers.values(), self._prompts, self._options)
        draft.faults += ((fault, ()) for fault in library.faults)
        for fault in {fault for fault, _ in draft.faults}.difference(self.faults):
            log.error("not loaded", fault=fault)
        self.library, self._faults = library, draft.faults
        self._offers = offers


def load(folder: Path | None, servers: Collection[str] = ()) -> Library:
    """The built-in and installed roles and those of the folder's files, which may name tools of these MCP servers."""
    modules = packages.built_in()
    modules += packages.installed(modules, servers)[0]
    faults: list[str] = []
    if folder is not None:
        files = RoleFiles(folder)
        files.update(files.scan(), lambda own: Wiring([*modules, *own], servers).faults)
        faults += (fault for each in files.refused.values() for fault in each)
        modules += files.modules.values()
    wiring = Wiring(modules, servers)
    if faults := [*faults, *map(str, wiring.faults)]:
        raise WiringError(faults)
    return wiring.library()
