"""What an author writes."""

import re
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator, Field, StringConstraints, ValidationError, field_validator, model_validator

from intents import limits
from intents.arguments import describe_in
from intents.base import Value
from intents.browser.hosts import Host, host_of
from intents.budget import Budget
from intents.procedures import text
from intents.procedures.fields import key_of, pairs_in, refusal, step_of
from intents.procedures.placeholders import BUILT_IN, name_of, placeholders_in
from intents.procedures.structured import is_structured, structure_of
from intents.references import as_text
from intents.wording import suggest
from intents.workflow import Name

_ADDRESS = re.compile(r"https?://[^\s\"'<>{}]*[^\s\"'<>{}.,;)]")


def _as_data(given: Any) -> Any:
    if isinstance(given, str):
        given = pairs_in(given)
    elif isinstance(given, list) and all(isinstance(each, str) for each in given):
        given = dict.fromkeys(given, "")
    return {name_of(name): as_text(each) for name, each in given.items()} if isinstance(given, dict) else given


def _as_list(given: Any) -> Any:
    return re.findall(r"[^\s,;]+", given) if isinstance(given, str) else given


Words = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]
Data = Annotated[
    dict[Annotated[str, Field(pattern=r"^[\w-]+$", max_length=60)], Annotated[str, Field(max_length=20_000)]],
    Field(max_length=50),
    BeforeValidator(_as_data),
]


class _Written(Value):
    @model_validator(mode="before")
    @classmethod
    def _with_plain_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        keys = [key_of(key) for key in given]
        if twice := next((key for key in keys if keys.count(key) > 1), None) if len(keys) < 50 else None:
            raise ValueError(f"'{twice}' is given twice")
        return {key: each for key, each in zip(keys, given.values(), strict=True) if each not in (None, "")}


class Step(_Written):
    action: Words = ""
    data: Data = Field(default_factory=dict)
    expect: Words = ""
    keep: Data = Field(default_factory=dict)
    """The values to note for later steps, each with what it is."""
    replay: bool = True

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.action or self.expect or self.keep):
            raise ValueError("give it an 'action', an 'expect', or both")
        return self

    @property
    def is_verified(self) -> bool:
        return bool(self.expect or (self.keep and not self.action))


class Placed(NamedTuple):
    step: Step
    is_precondition: bool
    number: int

    @property
    def title(self) -> str:
        return title_of(self.is_precondition, self.number)


def title_of(is_precondition: bool, number: int) -> str:
    return f"{'Precondition' if is_precondition else 'Step'} {number}"


class Procedure(_Written):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
    description: Words = ""
    url: Words = ""
    hosts: Annotated[tuple[Host, ...], BeforeValidator(_as_list)] = Field(default=(), max_length=49)
    tools: Annotated[tuple[str, ...], BeforeValidator(_as_list)] = Field(default=(), max_length=50)
    """Intent types beside the browser's, or patterns of them."""
    data: Data = Field(default_factory=dict)
    preconditions: tuple[Step, ...] = ()
    steps: tuple[Step, ...] = Field(min_length=1)
    budget: Budget | None = None
    queue: Name | None = None

    @field_validator("url")
    @classmethod
    def _is_an_address(cls, url: str) -> str:
        if not url.lower().startswith(("http://", "https://")) or "*" in host_of(url):
            raise ValueError("it must be an address that starts with http:// or https://")
        return url

    @field_validator("preconditions", "steps", mode="before")
    @classmethod
    def _from_lines(cls, steps: Any, info: Any) -> Any:
        if not isinstance(steps, list | tuple):
            return steps
        if len(steps) > limits.PROCEDURE_STEPS:
            raise ValueError(f"there may be at most {limits.PROCEDURE_STEPS}")
        is_precondition = info.field_name == "preconditions"
        return [step_of(each, is_precondition) if isinstance(each, str) else each for each in steps]

    @property
    def placed(self) -> list[Placed]:
        """In the order in which they run."""
        return [
            *(Placed(each, True, number) for number, each in enumerate(self.preconditions, 1)),
            *(Placed(each, False, number) for number, each in enumerate(self.steps, 1)),
        ]

    @property
    def allowed_hosts(self) -> tuple[str, ...]:
        """Empty means no browser. A procedure that names no means at all has the addresses in its actions."""
        named = [*self.hosts, *filter(None, [self.url])]
        if not (named or self.tools):
            named = [url for each in self.placed for url in _ADDRESS.findall(each.step.action)]
        return tuple(dict.fromkeys(map(host_of, named)))


def read_procedure(given: Any, name: str = "", changes: dict[str, Any] | None = None) -> Procedure:
    """From text or from data. `name` is for one that gives none, and `changes` are laid over its `url` and `data`."""
    if len(as_text(given)) > limits.PROCEDURE_BYTES:
        raise refusal(f"It may be at most {limits.PROCEDURE_BYTES // 1024} kB.")
    if isinstance(given, str) and is_structured(given):
        given = structure_of(given)
    written = (
        text.procedure_of(given) if isinstance(given, str) else {"steps": given} if isinstance(given, list) else given
    )
    if not isinstance(written, dict):
        raise refusal("It must be text, or an object with 'steps'.")
    try:
        has_name = any(key_of(key) == "name" and each for key, each in written.items())
        procedure = Procedure.model_validate(written if has_name or not name else {**written, "name": name[:80]})
        if changes:
            _refuse_what_steps_give(procedure, data := _as_data(changes.get("data") or {}))
            url = changes.get("url") or procedure.url
            procedure = Procedure.model_validate(procedure.model_dump() | {"data": procedure.data | data, "url": url})
        faults = _faults(procedure)
    except ValidationError as error:
        faults = [describe_in(Procedure, each | {"loc": _from_one(each["loc"])}) for each in error.errors()[:20]]
    except ValueError as error:
        faults = [f"An address in it cannot be used: {error}."]
    if faults:
        raise refusal(*faults)
    return procedure


def _refuse_what_steps_give(procedure: Procedure, data: dict[str, str]) -> None:
    """A step's own value would stand, and the run would not be the one that was asked for."""
    for placed in procedure.placed:
        for name in placed.step.data.keys() & data.keys() - procedure.data.keys():
            raise refusal(f"{placed.title} gives its own '{name}'. Only the procedure's data can be replaced.")


def _from_one(place: tuple[int | str, ...]) -> tuple[int | str, ...]:
    return tuple(part + 1 if isinstance(part, int) else part for part in place)


def _faults(procedure: Procedure) -> list[str]:
    known, faults = {*BUILT_IN}, []
    if not (procedure.allowed_hosts or procedure.tools):
        faults.append("It has nothing to act with. Give it a 'url' or 'hosts' for a browser, or 'tools'.")

    def check(place: str, *texts: str) -> None:
        unknown = dict.fromkeys(name for each in texts for name in placeholders_in(each) if name not in known)
        faults.extend(f"{place}: nothing before it gives {{{{{name}}}}}.{suggest(name, known)}" for name in unknown)

    def take(place: str, data: dict[str, str]) -> None:
        for name, each in data.items():
            check(place, each)
            known.add(name)

    take("Its data", procedure.data)
    for each in procedure.placed:
        take(each.title, each.step.data)
        check(each.title, each.step.action, each.step.expect, *each.step.keep.values())
        known.update(each.step.keep)
    return faults
