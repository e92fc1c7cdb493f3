"""Loads a folder of role files once, so that a test and its bot share the same classes."""

import importlib
import keyword
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from intents.base import type_name
from intents.performer import Performer
from roles import Role
from runtime.home import Home
from runtime.library.contents import AnyRole, Library
from runtime.library.loader import load
from runtime.library.role_files import PACKAGE
from runtime.library.wiring import assemble
from runtime.settings import load_settings

Loadable = AnyRole | Performer | ModuleType


class _Loaded(NamedTuple):
    sources: dict[Path, bytes]
    library: Library
    modules: dict[str, ModuleType]


_folders: dict[Path, _Loaded] = {}


def library_of(folder: Path) -> Library:
    """The built-ins and the role files. Raises WiringError."""
    sources = {path: path.read_bytes() for path in folder.glob("[!.]*.py") if not path.name.startswith("test_")}
    if folder not in _folders or _folders[folder].sources != sources:
        library = load(folder, load_settings(Home(folder.parent)).mcp)
        modules = {name: module for name, module in sys.modules.items() if name.partition(".")[0] == PACKAGE}
        _folders[folder] = _Loaded(sources, library, modules)
    elif sys.modules.get(PACKAGE) is not _folders[folder].modules[PACKAGE]:  # another folder was loaded since
        for name in [name for name in sys.modules if name.partition(".")[0] == PACKAGE]:
            del sys.modules[name]
        sys.modules.update(_folders[folder].modules)
    return _folders[folder].library


def imported_directly(folder: Path) -> list[ModuleType]:
    """The role files that a script has imported by itself. Its classes are the ones that it will compare with."""
    files = {path.stem: str(path) for path in _folders[folder].sources if path.stem != "conftest"}
    return [sys.modules[stem] for stem, file in files.items() if getattr(sys.modules.get(stem), "__file__", "") == file]


@contextmanager
def importable(folder: Path) -> Iterator[None]:
    """Lets `import NAME` give the loaded role file. The folder stays off `sys.path`, where email.py would do harm."""
    library_of(folder)
    aliases = {
        stem: module
        for name, module in _folders[folder].modules.items()
        if (stem := name.partition(".")[2]) not in sys.modules and is_free(stem, folder)
    }
    sys.modules.update(aliases)
    try:
        yield
    finally:
        for stem in aliases:
            sys.modules.pop(stem, None)


def import_test(path: Path) -> ModuleType:
    """Import a test as part of its folder's package."""
    with importable(path.parent):
        importlib.invalidate_caches()
        return importlib.import_module(f"{PACKAGE}.{path.stem}")


def is_free(stem: str, folder: Path) -> bool:
    """Whether `import STEM` can mean a file of the folder, and nothing else."""
    if not stem.isidentifier() or keyword.iskeyword(stem) or stem in sys.stdlib_module_names:
        return False
    found = PathFinder.find_spec(stem, [entry for entry in sys.path if Path(entry).resolve() != folder])
    return found is None or found.origin is None


def extended(library: Library, more: Iterable[Loadable]) -> Library:
    """Each role or performer takes the place of any of the same name. The wiring is checked as in the daemon."""
    found: dict[str, object] = {}
    for given in (*library.performers.values(), *more):
        if not isinstance(given, Role | Performer | ModuleType):
            raise TypeError(f"A bot takes roles, performers and modules, not {given!r}. For a folder, use folder=.")
        for each in vars(given).values() if isinstance(given, ModuleType) else [given]:
            if isinstance(each, Role):
                found[f"role {each.name}"] = each
            elif isinstance(each, Performer):
                found[f"intent {type_name(each.intent)}"] = each
    module = ModuleType("given")
    vars(module).update(found, __file__="Given to the bot")
    checked = assemble([module])
    return Library((library.roles | checked.roles).values(), checked.performers.values())
