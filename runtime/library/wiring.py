"""Finds the roles and performers in modules, and what is wrong with how they are put together."""

import inspect
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from types import ModuleType
from typing import Any, Generic, NamedTuple, TypeGuard, TypeVar, get_args

from pydantic import BaseModel

from intents.base import Intent, type_name
from intents.performer import Effect, Performer
from intents.wording import suggest
from roles import Role
from runtime.home import SetupError
from runtime.library.contents import AnyRole, Library
from runtime.library.names import ANSWER_COMMAND, ROLE_NAME
from runtime.library.places import cause, line_of, source_of

T = TypeVar("T")

_TYPE = re.compile(r"[A-Za-z0-9_.-]{1,64}")


class WiringError(SetupError):
    def __init__(self, faults: Iterable[str]) -> None:
        self.faults = list(faults)
        super().__init__("\n".join(self.faults))


class Fault(NamedTuple):
    module: ModuleType
    variable: str
    problem: str

    def __str__(self) -> str:
        line = line_of(self.module, self.variable)
        return f"{source_of(self.module)}{f', line {line}' if line else ''}: {self.problem}"


class Found(NamedTuple, Generic[T]):
    value: T
    module: ModuleType
    variable: str

    def fault(self, problem: str) -> Fault:
        return Fault(self.module, self.variable, problem)


class Wiring:
    """What is sound in these modules, and the faults of the rest. Of two that share a name, the earlier stays."""

    def __init__(self, modules: Iterable[ModuleType], servers: Collection[str] = ()) -> None:
        """The tools of `servers` may be named although they are not there, as a server may be down."""
        self.roles: dict[str, Found[AnyRole]] = {}
        self.performers: dict[str, Found[Performer]] = {}
        self.faults: list[Fault] = []
        declared: list[Found[type[Intent]]] = []
        seen: set[int] = set()
        for module in modules:
            for variable, value in vars(module).items():
                if id(value) in seen:  # imported from a module that came earlier
                    continue
                seen.add(id(value))
                try:
                    if isinstance(value, Role):
                        self._add_role(Found(value, module, variable))
                    elif isinstance(value, Performer):
                        self._add_performer(Found(value, module, variable))
                    elif _is_intent(value) and value.__module__ == module.__name__:
                        declared.append(Found(value, module, variable))
                except Exception as error:  # a user's object may do anything when it is looked at
                    self.faults.append(Fault(module, variable, f"'{variable}' cannot be used: {cause(error)}"))
        self.faults += self._unperformed(declared)
        self.faults += self._missing_tools(tuple(f"{server}." for server in servers))

    def library(self) -> Library:
        return Library((each.value for each in self.roles.values()), (each.value for each in self.performers.values()))

    def _add_role(self, found: Found[AnyRole]) -> None:
        name = found.value.name
        if wrong := list(_shape_faults(found.value)) or list(_role_faults(found.value)):
            self.faults += (found.fault(f"role '{name}': {problem}") for problem in wrong)
        elif (first := self.roles.setdefault(name, found)) is not found:
            where = source_of(first.module)
            self.faults.append(found.fault(f"the role name '{name}' is already used in {where}. Rename one."))

    def _add_performer(self, found: Found[Performer]) -> None:
        if wrong := list(_performer_faults(found.value)):
            self.faults += map(found.fault, wrong)
        elif (first := self.performers.setdefault(name := type_name(found.value.intent) or "", found)) is not found:
            where = source_of(first.module)
            self.faults.append(found.fault(f"the intent '{name}' already has a performer in {where}. Keep one."))

    def _unperformed(self, declared: list[Found[type[Intent]]]) -> Iterator[Fault]:
        for found in declared:
            model, name = found.value, type_name(found.value)
            if name and (name not in self.performers or not issubclass(model, self.performers[name].value.intent)):
                yield found.fault(
                    f"the intent type '{name}' ({model.__name__}) has no performer. "
                    f'Add a function under @performer({model.__name__}, effect="read", "repeatable" or "write").'
                )

    def _missing_tools(self, excused: tuple[str, ...]) -> Iterator[Fault]:
        known = {*self.performers, *(alias for each in self.performers.values() for alias in each.value.aliases)}
        for found in self.roles.values():
            for tool in found.value.tools:
                name = type_name(tool) if _is_intent(tool) else tool
                if not isinstance(name, str) or not (name in known or name.startswith(excused)):
                    shown = getattr(tool, "__name__", str(tool))
                    hint = suggest(shown, self.performers)
                    yield found.fault(f"role '{found.value.name}': its tool '{shown}' has no performer.{hint}")


def assemble(modules: Iterable[ModuleType]) -> Library:
    wiring = Wiring(modules)
    if wiring.faults:
        raise WiringError(map(str, wiring.faults))
    return wiring.library()


def is_role_name(name: str) -> bool:
    return ROLE_NAME.fullmatch(name) is not None and name != ANSWER_COMMAND


def _is_intent(value: Any) -> TypeGuard[type[Intent]]:
    return inspect.isclass(value) and issubclass(value, Intent)


def _shape_faults(role: AnyRole) -> Iterator[str]:
    for name in ("name", "description"):
        if not isinstance(getattr(role, name), str):
            yield f"its {name} must be text."
    if isinstance(role.tools, str) or not isinstance(role.tools, Collection):
        yield "its tools must be a list."
    for name in ("examples", "on"):
        if not isinstance(texts := getattr(role, name), Collection) or not all(isinstance(t, str) for t in texts):
            yield f"`{name}` must be a list of texts."


def _role_faults(role: AnyRole) -> Iterator[str]:
    if not is_role_name(role.name):
        yield "choose a name of lower-case letters, digits, '_' and '-' that is not 'answer'."
    if not role.description.strip():
        yield "give it a description; the router chooses by it."
    if role.tier not in ("fast", "strong"):
        yield "its tier must be 'fast' or 'strong'."
    typed = inspect.isclass(role.output) and issubclass(role.output, BaseModel)
    if not typed and role.output is not str:
        yield "its output must be str or a pydantic model."
    if typed and role.prompt is None and role.match is None:
        yield "nothing can produce its output. Give it a prompt or a match."
    for name, parameters in (("match", "text, ctx"), ("pre", "ctx, read"), ("post", "output, ctx, data")):
        if (function := getattr(role, name)) is None:
            continue
        if not _takes(function, parameters):
            yield f"`{name}` must be a function that takes ({parameters})."
        elif name == "pre" and not inspect.iscoroutinefunction(function):
            yield "`pre` must be async. Write `async def`."
        elif name != "pre" and (inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)):
            yield f"`{name}` must be pure, so not async. Remove `async`; read in `pre`, and return intents to act."
        elif name == "post" and inspect.isclass(role.output):
            expected = next(iter(inspect.signature(function).parameters.values())).annotation
            if inspect.isclass(expected) and issubclass(expected, BaseModel) and not issubclass(role.output, expected):
                yield f"`post` expects {expected.__name__}. Pass output={expected.__name__}."


def _performer_faults(performer: Performer) -> Iterator[str]:
    label = f"performer '{getattr(performer.run, '__name__', '?')}'"
    if not _is_intent(performer.intent):
        yield f"{label}: its first argument must be a subclass of Intent."
    elif not _TYPE.fullmatch(type_name(performer.intent) or ""):
        yield f'{performer.intent.__name__} needs a name such as: type: Literal["my.intent"] = "my.intent"'
    if performer.effect not in get_args(Effect):
        yield f"{label}: its effect must be 'read', 'repeatable' or 'write'."
    if not all(isinstance(alias, str) for alias in performer.aliases):
        yield f"{label}: its aliases must be texts."
    if not _takes(performer.run, "intent, call"):
        yield f"{label} must take (intent, call)."


def _takes(function: Callable[..., Any], parameters: str) -> bool:
    try:
        inspect.signature(function).bind(*parameters.split(", "))
    except (TypeError, ValueError):
        return False
    return True
