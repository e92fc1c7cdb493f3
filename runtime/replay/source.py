"""Writes values as Python that builds them again. Text only ever appears as a literal."""

import keyword
import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import Path, PurePath
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

import intents
import roles
from runtime.home import SetupError
from runtime.library.role_files import PACKAGE
from runtime.models.base import Reply
from runtime.testing.folders import is_free

_WIDTH = 120
_OWN_PACKAGES = ("intents", "roles", "runtime", "workers")


@dataclass(frozen=True)
class _Brackets:
    """Parts with commas between them: on one line if they fit, and otherwise on one each."""

    start: str
    parts: list["Code"]
    end: str

    def __str__(self) -> str:
        return f"{self.start}{', '.join(map(str, self.parts))}{self.end}"


Code = str | _Brackets


def _after(start: str, code: Code) -> Code:
    return start + code if isinstance(code, str) else replace(code, start=start + code.start)


def _lines(code: Code, indent: str, end: str = "") -> Iterator[str]:
    if len(line := f"{indent}{code}{end}") <= _WIDTH or isinstance(code, str) or not code.parts:
        yield line
        return
    yield indent + code.start
    for part in code.parts:
        yield from _lines(part, indent + "    ", ",")
    yield f"{indent}{code.end.lstrip(',')}{end}"


class Source:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._names: dict[tuple[str, str], str] = {}

    def statement(self, start: str, values: list[Any], end: str) -> str:
        """A statement of a function's body. With no `end`, it has one value and no brackets of its own."""
        parts = [self.value(each) for each in values]
        return "\n".join(_lines(_Brackets(start, parts, end) if end else _after(start, parts[0]), "    "))

    def value(self, value: Any) -> Code:
        match value:
            case type():
                return self._name(value)
            case Enum():
                return self.value(value.value) if _is_private(type(value)) else self._call(type(value), value.value)
            case str():
                literal = repr(str(value))
                return literal if '"' in value else '"' + literal[1:-1] + '"'
            case float() if not math.isfinite(value):
                return f'float("{value}")'
            case None | int() | float() | bytes():
                return repr(value)
            case list():
                return _Brackets("[", [*map(self.value, value)], "]")
            case tuple():
                return _Brackets("(", [*map(self.value, value)], ",)" if len(value) == 1 else ")")
            case set() | frozenset():
                return _Brackets(f"{type(value).__name__}([", sorted(map(self.value, value), key=str), "])")
            case dict():
                pairs = [_after(f"{self.value(key)}: ", self.value(part)) for key, part in value.items()]
                return _Brackets("{", pairs, "}")
            case Reply():
                raise SetupError(
                    "No test was written, as the model's reply was cut off, was refused or called a tool wrongly, "
                    "which a test cannot script. Save another turn."
                )
            case intents.Intent() if _is_private(type(value)):
                parts = ["bot.catalogue", self.value(value.type), *self._keywords(_fields(value))]
                return _Brackets(f"{self._imported('intents', 'named_intent')}(", parts, ")")
            case BaseModel() if _is_private(type(value)):  # the field that holds it builds it again
                tag = {"type": value.type} if hasattr(value, "type") else {}
                return self.value(tag | _fields(value))
            case BaseModel():
                return self._call(type(value), **_fields(value))
            case intents.Outcome():
                more = {name: part for name, part in (("receipt", value.receipt), ("then", value.then)) if part}
                return self._call(intents.Outcome, *(() if value.output is None else [value.output]), **more)
            case Exception():
                return self._call(type(value), str(value))
            case datetime(tzinfo=ZoneInfo() as zone):
                seconds = (value.second, value.microsecond) if value.second or value.microsecond else ()
                fold = {"fold": 1} if value.fold else {}
                return self._call(datetime, *value.timetuple()[:5], *seconds, tzinfo=zone, **fold)
            case date() | time():
                return f"{self._name(type(value))}.fromisoformat({self.value(value.isoformat())})"
            case timedelta():
                return self._call(timedelta, seconds=value.total_seconds())
            case ZoneInfo() | Decimal() | UUID() | PurePath():
                return self._call(type(value), str(value))
        return self.value(to_jsonable_python(value, fallback=repr))  # a pydantic field takes this form too

    def imports(self) -> str:
        """Those that the values so far need: the standard library's, then the others."""
        by_module: dict[str, list[str]] = {}
        for (module, name), alias in sorted(self._names.items()):
            by_module.setdefault(module, []).append(name if alias == name else f"{name} as {alias}")
        groups: list[list[str]] = [[], [], []]
        for module, names in by_module.items():
            if all(map(_is_name, module.lstrip(".").split("."))):
                groups[0 if module in sys.stdlib_module_names else 1].append(f"from {module} import {', '.join(names)}")
                continue
            groups[0][:1] = dict.fromkeys(["from importlib import import_module", *groups[0][:1]])
            for each in names:
                found = f"import_module({self.value(module)}, __package__).{each.split()[0]}"
                groups[2].append(f"{each.split()[-1]} = {found}")
        return "\n\n".join("\n".join(group) for group in groups if group)

    def _call(self, kind: type, /, *values: Any, **named: Any) -> Code:
        return _Brackets(f"{self._name(kind)}(", [*map(self.value, values), *self._keywords(named)], ")")

    def _keywords(self, named: dict[str, Any]) -> list[Code]:
        parts = [_after(f"{name}=", self.value(part)) for name, part in named.items() if _is_name(name)]
        if odd := {name: part for name, part in named.items() if not _is_name(name)}:
            parts.append(_after("**", self.value(odd)))
        return parts

    def _name(self, kind: type) -> str:
        module, (name, dot, inner) = kind.__module__, kind.__qualname__.partition(".")
        if "<" in inner or not hasattr(sys.modules.get(module), name):
            raise SetupError(f"A test cannot import the class {kind.__name__}. Define it at the top of its file.")
        if _is_private(kind):
            raise SetupError(f"A test cannot import the class {kind.__name__}, which is not among the public names.")
        if public := _public_package(kind):
            module = public
        elif module.startswith(f"{PACKAGE}."):
            stem = module.removeprefix(f"{PACKAGE}.")
            module = stem if is_free(stem, self._folder) else f".{stem}"
        return self._imported(module, name) + dot + inner

    def _imported(self, module: str, name: str) -> str:
        taken = name in self._names.values()
        return self._names.setdefault((module, name), f"{name}{len(self._names)}" if taken else name)


def _public_package(kind: type) -> str | None:
    return next((each.__name__ for each in (intents, roles) if getattr(each, kind.__name__, None) is kind), None)


def _is_private(kind: type) -> bool:
    """One of intentd's own classes that the next release may move."""
    return kind.__module__.partition(".")[0] in _OWN_PACKAGES and not _public_package(kind)


def _is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)


def _fields(model: BaseModel) -> dict[str, Any]:
    declared = type(model).model_fields
    return {
        (name in declared and declared[name].alias) or name: value
        for name, value in model
        if name in model.model_fields_set and not (name in declared and _is_default(value, declared[name].default))
    }


def _is_default(value: Any, default: Any) -> bool:
    return type(value) is type(default) and value == default
