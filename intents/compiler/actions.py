"""A plan's sources, steps and deliveries in one form, which the stages hand on to each other."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from intents.catalogue import IntentType, RoleType
from intents.compiler.faults import Fault, PlanError, Stage
from intents.compiler.plan import Format, Plan
from intents.data.filters import Filter

CHAT = "chat"
EARLIER = "earlier"
FILE_FORMATS: tuple[Format, ...] = ("csv", "xlsx", "json")
MODEL_VERBS = ("extract", "classify", "write")
RESHAPING_VERBS = ("flatten", "expand", "split")
DATA_VERBS = (
    *("filter", "sort", "limit", "select", "group", "aggregate", "pivot", "compute"),
    *("dedupe", "join", "stack", *RESHAPING_VERBS),
)


class Given(NamedTuple):
    """An argument that the user must supply."""

    name: str


class Cell(NamedTuple):
    """An argument that each row supplies."""

    field: str
    is_a_guess: bool = False
    """The plan left the argument out, so without such a column the user is asked for a value."""


class Phrase(NamedTuple):
    """An argument of fixed words with cells among them."""

    parts: tuple[str | Cell, ...]

    def __str__(self) -> str:
        return "".join(f"{{{each.field}}}" if isinstance(each, Cell) else each for each in self.parts)


def cells_in(argument: Any) -> list[Cell]:
    return [each for each in (argument.parts if isinstance(argument, Phrase) else [argument]) if isinstance(each, Cell)]


@dataclass(frozen=True, kw_only=True)
class Action:
    name: str
    """Of its result. No two actions share one."""
    label: str = ""
    """What the plan calls it."""
    place: str
    verb: str
    """One of the verbs above, or: call, role, show, earlier, dates, period, open."""
    on: tuple[str, ...] = ()
    per: Literal["all", "item", "group"] = "all"
    kind: IntentType | None = None
    role: RoleType | None = None
    chain: tuple[IntentType, ...] = ()
    """For "open": the reads that lead from a row to its text."""
    args: dict[str, Any] = field(default_factory=dict)
    ids: dict[str, str] = field(default_factory=dict)
    """What the names among its arguments stand for, where a connector can look that up."""
    content: str = ""
    """The argument of a call that takes its data."""
    message: str = ""
    """The argument of a call that takes a text, be that its data or the plan's own words."""
    part: str = ""
    instruction: str = ""
    fields: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    """What its `fields` are called in its result."""
    by: tuple[str, ...] = ()
    other_by: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    where: tuple[Filter, ...] = ()
    limit: int = 0
    format: Format = ""
    only_addresses: bool = False
    """The first of `on` says where the others go, and is not itself sent."""
    only_if: str = ""
    lands_in: str = ""
    """The source that reads the table which this one adds to."""
    added: str = ""
    """Why the compiler put it in, if the plan does not name it."""

    @property
    def is_source(self) -> bool:
        return self.kind is not None and self.kind.effect == "read" and not self.on

    @property
    def asks_a_model(self) -> bool:
        return self.verb in (*MODEL_VERBS, "role")

    @property
    def cells(self) -> list[Cell]:
        return [cell for each in self.args.values() for cell in cells_in(each)]

    @property
    def delivers(self) -> bool:
        return self.verb == "show" or (self.kind is not None and self.kind.effect != "read")

    def error(self, stage: Stage, cause: str, suggestion: str = "") -> PlanError:
        return PlanError([Fault(stage=stage, place=self.place, cause=cause, suggestion=suggestion)])

    def needs_a_table(self, text: str) -> PlanError:
        return self.error("ground", f"'{text}' is a text, not a table.", "Extract its fields first.")


@dataclass(frozen=True)
class Job:
    plan: Plan
    actions: tuple[Action, ...]
