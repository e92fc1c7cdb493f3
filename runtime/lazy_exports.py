"""Loads from a library only the modules that are asked for.

The `__init__` of a model's SDK imports all of it to offer its names: thousands of modules, for other clouds and other
APIs. Here such a file is read instead of run, and each name is imported from its own module when it is first used.
"""

import ast
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any


def export_lazily(library: str) -> None:
    """Call it before the first import, and only for a library that works without its `__init__` files' side effects."""
    if _Finder(library) not in sys.meta_path:
        sys.meta_path.insert(0, _Finder(library))


@dataclass(frozen=True)
class _Finder:
    library: str

    def find_spec(self, name: str, path: Sequence[str] | None, _: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.partition(".")[0] == self.library else None
        if spec is not None and spec.origin and spec.origin.endswith("__init__.py"):
            spec.loader = _Loader(name, spec.origin)
        return spec


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        exports = _exports(self.get_data(self.path))

        def attribute(name: str) -> Any:
            if name in exports:
                source, original = exports[name]
                value = getattr(import_module(source, self.name), original)
            elif name.startswith("__") and name != "__all__":  # a tool's question, which must not load everything
                raise AttributeError(name)
            elif PathFinder.find_spec(f"{self.name}.{name}", module.__path__):
                value = import_module(f".{name}", self.name)
            else:  # the file defines it, or has it from a star import
                self._run_whole(module)
                value = getattr(module, name)
            setattr(module, name, value)
            return value

        vars(module)["__getattr__"] = attribute

    def _run_whole(self, module: ModuleType) -> None:
        """What was set on the module meanwhile, such as `openai.api_key`, stays."""
        vars(module).pop("__getattr__", None)
        kept = {name: value for name, value in vars(module).items() if not isinstance(value, ModuleType)}
        super().exec_module(module)
        vars(module).update(kept)


def _exports(source: bytes) -> dict[str, tuple[str, str]]:
    """For each name that the source imports from another module: that module, and the name there."""
    return {
        alias.asname or alias.name: ("." * statement.level + statement.module, alias.name)
        for statement in ast.parse(source).body
        if isinstance(statement, ast.ImportFrom) and statement.module
        for alias in statement.names
    }
