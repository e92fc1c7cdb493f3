"""Keeps packages that intentd never uses out of a long-lived process's memory."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any


def without(package: str) -> AbstractContextManager[None]:
    """For importing a library that loads this package merely because it is installed."""
    return _replaced(package, None)


def postponing(package: str) -> AbstractContextManager[None]:
    """For importing a library that insists on this package. It is loaded if the library ever uses it."""

    def attribute(name: str) -> Any:
        if name.startswith("__"):  # the import machinery's own questions
            raise AttributeError(name)
        return getattr(import_module(package), name)

    stand_in = ModuleType(package)
    vars(stand_in)["__getattr__"] = attribute
    return _replaced(package, stand_in)


@contextmanager
def _replaced(package: str, stand_in: Any) -> Iterator[None]:
    if package in sys.modules:
        yield
        return
    sys.modules[package] = stand_in
    try:
        yield
    finally:
        del sys.modules[package]
