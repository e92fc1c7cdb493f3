"""The user's role files. Each is imported again when it, or a file that it imports, changes.

They form a package, so that one can share code with `from ._helpers import ...`. A *unit* is what that package holds
directly: a file, or a folder of helpers. A unit whose new version is refused goes back to its last good module, and
that is what the others then import.
"""

import ast
import importlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

from runtime.library.places import cause, frames, statements
from runtime.library.stamps import Stamp, entries, stamp
from runtime.library.wiring import Fault

PACKAGE = "intentd_roles"
_MISCASED = (".PY", ".Py", ".pY")
"""Python does not import these. Such a unit keeps the ending in its name."""

Stamps = dict[str, dict[str, Stamp]]
"""For each unit, its files."""
Check = Callable[[list[ModuleType]], list[Fault]]


class RoleFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()
        self._stamps: Stamps = {}
        self._imports: dict[str, set[str]] = {}
        self._good: dict[str, ModuleType] = {}
        self.refused: dict[str, list[str]] = {}
        """The faults of each unit that is not in use as it is now."""

    @property
    def modules(self) -> dict[str, ModuleType]:
        """The role files in use, in a lasting order."""
        return {unit: self._good[unit] for unit in sorted(self._good) if _holds_roles(unit, self._stamps)}

    def has_good_version(self, unit: str) -> bool:
        return unit in self._good

    def scan(self) -> Stamps:
        found: Stamps = {}
        for entry in entries(self._folder):
            with suppress(OSError):  # a dangling link, or a file that is being replaced
                if _is_source(entry.name) and entry.is_file():
                    found[entry.name.removesuffix(".py")] = {entry.path: stamp(entry)}
                elif _is_helper_folder(entry):
                    files = [path for path in Path(entry).rglob("*.py") if _is_source(path.name) and path.is_file()]
                    found[entry.name] = {str(path): stamp(path) for path in files}
        return found

    def update(self, stamps: Stamps, check: Check) -> None:
        changed = {unit for unit in stamps.keys() | self._stamps.keys() if stamps.get(unit) != self._stamps.get(unit)}
        if not changed:
            return
        self._imports |= {unit: set(_imported(stamps.get(unit, ()))) for unit in changed}
        # What was refused is tried again, as the cure may lie in another file. It gives way to the rest in a clash.
        stale = self.with_users(changed | self.refused.keys())
        newcomers = self.with_users(self.refused.keys() | (stamps.keys() - self._stamps.keys()))
        self._good = {name: module for name, module in self._good.items() if _unit(name) in stamps}
        self._stamps, self.refused = stamps, {}
        self._install({name: module for name, module in self._good.items() if _unit(name) not in stale})
        importlib.invalidate_caches()
        # Cached bytecode would hide an edit that keeps a file's size within one second.
        sys.dont_write_bytecode = True
        while self._import_next() or self._refuse_miswired(check, newcomers):
            pass
        self._good = _installed()

    def _import_next(self) -> bool:
        units = (unit for unit in sorted(self._stamps) if _holds_roles(unit, self._stamps))
        if (unit := next((unit for unit in units if f"{PACKAGE}.{unit}" not in sys.modules), None)) is None:
            return False
        path = self._folder / f"{unit}.py"
        if unit.endswith(_MISCASED):
            self._refuse(unit, [f"{self._folder / unit}: a role file's name must end in lower-case .py. Rename it."])
        elif "." in unit:
            self._refuse(unit, [f"{path}: a role file's name cannot hold another dot. Rename it."])
        elif line := _unnamed_role(path):
            self._refuse(unit, [f"{path}, line {line}: a role must be given to a name, as in: my_role = Role(...)"])
        else:
            try:
                importlib.import_module(f"{PACKAGE}.{unit}")
            except (Exception, SystemExit) as error:
                self._blame(error, unit)
        return True

    def _blame(self, error: BaseException, unit: str) -> None:
        """Refuses the innermost file that was being imported."""
        owners = {file: owner for owner, files in self._stamps.items() for file in files}
        own = [frame for frame in frames(error) if frame.filename in owners]
        importing = [owners[frame.filename] for frame in own if frame.name == "<module>"]
        place = f"{own[-1].filename}, line {own[-1].lineno}" if own else self._folder / f"{unit}.py"
        missing = (error.name or "").removeprefix(f"{PACKAGE}.") if isinstance(error, ModuleNotFoundError) else None
        problem = f"it imports {missing}, which has a fault." if missing in self.refused else cause(error)
        culprit = importing[-1] if importing and importing[-1] not in self.refused else unit
        self._refuse(culprit, [f"{place}: {problem}"])

    def _refuse_miswired(self, check: Check, newcomers: set[str]) -> bool:
        modules = {name: module for name, module in _installed().items() if _holds_roles(name, self._stamps)}
        fresh = {module: unit for unit, module in modules.items() if module is not self._good.get(unit)}
        # The sort is stable, so a module still follows those that it imports.
        faults = check(sorted(modules.values(), key=lambda module: (module in fresh, fresh.get(module) in newcomers)))
        if (culprit := next((fault.module for fault in faults if fault.module in fresh), None)) is None:
            return False
        self._refuse(fresh[culprit], [str(fault) for fault in faults if fault.module is culprit])
        return True

    def _refuse(self, unit: str, faults: list[str]) -> None:
        undone = self.with_users({unit}) - self.refused.keys()
        self.refused[unit] = faults
        kept = {name: module for name, module in _installed().items() if _unit(name) not in undone}
        self._install(kept | {name: module for name, module in self._good.items() if _unit(name) == unit})

    def _install(self, modules: dict[str, ModuleType]) -> None:
        package = sys.modules[PACKAGE] = module_from_spec(ModuleSpec(PACKAGE, None, is_package=True))
        package.__path__ = [str(self._folder)]
        vars(package).update({name: module for name, module in modules.items() if "." not in name})
        for name in [name for name in list(sys.modules) if name.startswith(f"{PACKAGE}.")]:
            if name.removeprefix(f"{PACKAGE}.") not in modules:
                del sys.modules[name]
        for name in [*modules, *self.refused]:
            sys.modules[f"{PACKAGE}.{name}"] = modules.get(name)  # type: ignore[assignment]  # None halts an import

    def with_users(self, units: Iterable[str]) -> set[str]:
        found = set(units)
        while more := {unit for unit, imported in self._imports.items() if unit not in found and imported & found}:
            found |= more
        return found


def _installed() -> dict[str, ModuleType]:
    """In the order in which their imports ended."""
    return {
        name.removeprefix(f"{PACKAGE}."): module
        for name, module in list(sys.modules.items())
        if name.startswith(f"{PACKAGE}.") and module is not None
    }


def _unit(name: str) -> str:
    return name.partition(".")[0]


def _holds_roles(unit: str, stamps: Stamps) -> bool:
    files = stamps.get(unit, {})
    return not unit.startswith("_") and len(files) == 1 and Path(*files).name in (f"{unit}.py", unit)


def _is_source(name: str) -> bool:
    by_editors = name.startswith((".", "#", "~", "flycheck_")) or name.endswith("_flymake.py")
    return name.lower().endswith(".py") and not (by_editors or name.startswith("test_") or name == "conftest.py")


def _is_helper_folder(entry: os.DirEntry[str]) -> bool:
    if not entry.name.isidentifier() or entry.name == "__pycache__" or not entry.is_dir():
        return False
    return entry.name.startswith("_") or Path(entry, "__init__.py").exists()


def _imported(files: Iterable[str]) -> Iterator[str]:
    """Every name in these files' imports that could be a unit."""
    for node in (node for file in files for each in statements(Path(file)) for node in ast.walk(each)):
        if isinstance(node, ast.ImportFrom) and (node.level or _unit(node.module or "") == PACKAGE):
            inside = (node.module or "").removeprefix(PACKAGE).lstrip(".")
            yield from [_unit(inside)] if inside else (alias.name for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name.split(".")[1] for alias in node.names if alias.name.startswith(f"{PACKAGE}."))


def _unnamed_role(path: Path) -> int | None:
    for statement in statements(path):
        match statement:
            case ast.Expr(ast.Call(ast.Name("Role"))):
                return statement.lineno
    return None
