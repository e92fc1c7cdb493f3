"""Stage 1, after the model: finds what each word of the plan names, and spells out what the plan only implies."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from intents.catalogue import Catalogue, IntentType
from intents.compiler import binding
from intents.compiler.actions import CHAT, DATA_VERBS, EARLIER, FILE_FORMATS, MODEL_VERBS, Action, Given, Job
from intents.compiler.faults import Fault, PlanError
from intents.compiler.matching import match_name
from intents.compiler.plan import Delivery, Plan, Source, Step
from intents.compiler.schemas import parameters_of, takes
from intents.data.filters import Filter
from intents.wording import suggest

_WRITES = ("summarise", "summarize", "translate", "draft", "answer", "compare", "rewrite")
_FUNCTIONS = {"sum": "sum", "total": "sum", "count": "count", "average": "average", "min": "min", "max": "max"}
_OTHER_WORDS = {"deduplicate": "dedupe", "enrich": "join", "merge": "join", "combine": "stack", "order": "sort"}
_VERBS = {verb: verb for verb in (*MODEL_VERBS, *DATA_VERBS)} | _OTHER_WORDS
_VERBS |= dict.fromkeys(_WRITES, "write") | dict.fromkeys(_FUNCTIONS, "aggregate")
_HERE = (CHAT, "me", "user", "reply")


def understand(plan: Plan, catalogue: Catalogue, request: str | None = None) -> Job:
    reader = _Reader(plan, catalogue, request)
    for source in plan.sources:
        with reader.noting(source.name):
            reader.source(source)
    for step in plan.steps:
        with reader.noting(step.name):
            reader.step(step)
    for delivery in plan.deliver:
        with reader.noting(""):
            reader.delivery(delivery)
    if reader.faults:
        raise PlanError(reader.faults)
    reader.show_the_rest()
    return Job(plan, tuple(reader.actions))


def is_offered(kind: IntentType) -> bool:
    """The others are there for the compilers, or need a browser that only a procedure opens."""
    return kind.plannable and not kind.name.startswith(("data.", "model.", "agent.", "procedure.", "browser."))


class _Reader:
    def __init__(self, plan: Plan, catalogue: Catalogue, request: str | None) -> None:
        self._plan, self._catalogue, self._request = plan, catalogue, request
        self._kinds = [kind for kind in catalogue.intents.values() if kind.plannable]
        self._results: dict[str, str] = {}
        """For each name that the plan has given so far, the action whose result it is."""
        self._latest: tuple[str, ...] = ()
        self._passed_over: set[str] = set()
        self.actions: list[Action] = []
        self.faults: list[Fault] = []

    @contextmanager
    def noting(self, name: str) -> Iterator[None]:
        """A fault does not stop the reading, so that all are named together."""
        try:
            yield
        except PlanError as error:
            self.faults += error.faults
        if name:
            self._results[name] = self.actions[-1].name if self.actions else name
            self._latest = (self._results[name],)

    def source(self, source: Source) -> None:
        action = Action(
            name=self._fresh(source.name),
            label=source.name,
            place=f"source '{source.name}'",
            verb="call",
            fields=source.fields,
        )
        if source.read.casefold() == EARLIER:
            self.actions.append(replace(action, verb=EARLIER))
            return
        kind = self._kind(action, source.read, lambda each: each.effect == "read", "source")
        action = binding.bound(replace(action, kind=kind), source.settings, self._request, self._plan.goal)
        if action.per != "all":
            raise action.error("understand", "A source has no rows to take a setting from.", "Give a 'value'.")
        narrows = takes(kind, "where") or not source.where
        cuts = narrows and takes(kind, "limit")
        self.actions.append(replace(action, where=source.where if narrows else (), limit=source.limit if cuts else 0))
        if not narrows:
            self._filtered(action, (action.name,), source.where)
        if source.limit and not cuts:
            self._limited(action, source.limit)

    def step(self, step: Step) -> None:
        own = {name: getattr(step, name) for name in ("part", "instruction", "fields", "by", "options")}
        action = self._doing(
            Action(name=self._fresh(step.name), label=step.name, place=f"step '{step.name}'", verb="", **own), step
        )
        stands_alone = (action.verb in ("write", "role") and not self._plan.sources and step.do not in _WRITES) or (
            action.kind is not None and action.kind.effect == "read" and not any(each.field for each in step.settings)
        )
        on = self._named(action, step.on) or (() if stands_alone and step.per != "item" else self._latest)
        if action.verb in ("join", "stack") and not step.on:
            on = tuple(each.name for each in self._unused()) or on
        if action.verb in ("join", "dedupe") and len(on) > 2:
            raise action.error("understand", "It takes two tables at most.", "Use one step for each further table.")
        if (
            action.verb in DATA_VERBS
            and action.verb not in ("join", "dedupe")
            and (step.where or action.verb != "stack")
        ):
            on = self._as_one(action, on)
        on_result = tuple(each for each in step.where if _is_on_the_result(action, each))
        if not on and (action.verb not in ("write", "role", "call") or step.where or step.per == "item"):
            raise action.error("understand", "It has no data to work on.", "Add a source.")
        is_for_each = action.verb in ("extract", "classify") and len(on) == 1 if not step.per else step.per == "item"
        action = replace(action, per="item" if is_for_each else "all", only_if=self._condition(action, step.only_if))
        if action.verb == "filter":
            action = replace(action, on=on, where=step.where)
        else:
            on_rows = tuple(each for each in step.where if each not in on_result)
            action = replace(action, on=self._filtered(action, on, on_rows), limit=step.limit)
        if action.kind is not None:
            action = binding.bound(action, step.settings, self._request, self._plan.goal)
        self.actions.append(action)
        self._filtered(action, (action.name,), on_result)
        if step.limit and action.verb != "limit":
            self._limited(action, step.limit)

    def delivery(self, delivery: Delivery) -> None:
        own = {name: getattr(delivery, name) for name in ("per", "fields", "by", "format")}
        action = Action(name=self._fresh("deliver"), place=f"delivery to '{delivery.to}'", verb="show", **own)
        on = self._named(action, delivery.on) or self._latest
        if not on and (delivery.to.casefold() in _HERE or delivery.where or delivery.per != "all"):
            raise action.error("understand", "It has nothing to deliver.", "Add a source or a step.")
        grouping = next((each for each in self.actions if (each.name,) == on and each.verb == "group"), None)
        if grouping and not delivery.where and (delivery.per != "all" or any(each.field for each in delivery.settings)):
            self._passed_over.add(grouping.name)  # each is to get its rows, and not their count
            on, action = grouping.on, replace(action, per="group", by=grouping.by or grouping.fields)
        action = replace(action, on=on)
        action = replace(action, only_if=self._condition(action, delivery.only_if))
        if delivery.to.casefold() not in _HERE:
            kind = self._kind(action, delivery.to, lambda each: each.effect != "read", "delivery")
            action = replace(action, verb="call", kind=kind)
            action = binding.bound(action, delivery.settings, self._request, self._plan.goal)
        else:
            action = replace(action, instruction=binding.fixed_words(delivery.settings))
        if action.per == "all" and (action.content == "rows" or action.format in FILE_FORMATS):
            on = self._as_one(action, on)
        action = replace(action, on=self._filtered(action, on, delivery.where))
        if action.content == "rows" or delivery.only_new:
            action = self._landing(action, delivery.only_new)
        self.actions.append(action)

    def show_the_rest(self) -> None:
        """Nobody asks for a result that they are not to see."""
        for each in self._unused():
            if each.name in self._passed_over:
                self.actions.remove(each)
            else:
                self.actions.append(Action(name=self._fresh("show"), place=each.place, verb="show", on=(each.name,)))

    def _unused(self) -> list[Action]:
        used = {name for each in self.actions for name in (*each.on, each.only_if, each.lands_in)}
        return [each for each in self.actions if each.name not in used and not each.delivers]

    def _as_one(self, action: Action, on: tuple[str, ...]) -> tuple[str, ...]:
        return (self._add(action, "stack", on=on, added="The next step takes one table."),) if len(on) > 1 else on

    def _doing(self, action: Action, step: Step) -> Action:
        roles = {name: role for name, role in self._catalogue.roles.items() if role.can_be_a_task}
        word = None if step.do in roles else match_name(step.do, _VERBS)
        if word is not None:
            instruction = action.instruction or (f"{word.title()} this." if word in _WRITES else "")
            options = (_FUNCTIONS[word],) if word in _FUNCTIONS else action.options
            return replace(action, verb=_VERBS[word], instruction=instruction, options=options)
        if (name := match_name(step.do, roles)) is not None:
            return replace(action, verb="role", role=roles[name])
        if (kind := binding.intent_named(step.do, self._kinds)) is not None:
            return replace(action, verb="call", kind=kind)
        known = [*MODEL_VERBS, *DATA_VERBS, *roles, *(kind.name for kind in self._kinds if is_offered(kind))]
        raise action.error("formalise", f"There is no step '{step.do}'.", suggest(step.do, known))

    def _kind(self, action: Action, wanted: str, fits: Callable[[IntentType], bool], noun: str) -> IntentType:
        kinds = list(filter(fits, self._kinds))
        if (kind := binding.intent_named(wanted, kinds)) is None:
            offered = [each.name for each in kinds if is_offered(each)]
            raise action.error("formalise", f"There is no {noun} '{wanted}'.", suggest(wanted, offered))
        return kind

    def _named(self, action: Action, names: Sequence[str]) -> tuple[str, ...]:
        found = []
        for name in names:
            if (known := match_name(name, self._results)) is None:
                cause = f"No source or earlier step is called '{name}'."
                raise action.error("understand", cause, suggest(name, self._results))
            found.append(self._results[known])
        return tuple(found)

    def _condition(self, action: Action, name: str) -> str:
        found = self._named(action, [name])[0] if name.strip() else ""
        totals = (
            each.on[0] for each in self.actions if each.name == found and each.verb == "aggregate" and not each.by
        )
        return next(totals, found)  # a count of nothing still has a row

    def _filtered(self, action: Action, on: tuple[str, ...], where: tuple[Filter, ...]) -> tuple[str, ...]:
        if not where:
            return on
        return (self._add(action, "filter", on=on[:1], where=where), *on[1:])

    def _limited(self, action: Action, limit: int) -> None:
        self._add(action, "limit", on=(self.actions[-1].name,), limit=limit)

    def _landing(self, action: Action, only_new: bool) -> Action:
        """Reads the table that a delivery adds to, for its columns and for what it holds already."""
        if (kind := binding.reader_of(action, self._catalogue) if action.kind else None) is None or not action.on:
            if only_new:
                cause = "What is there already cannot be read."
                raise action.error("understand", cause, "Use a 'dedupe' step on two sources instead of 'only_new'.")
            return action
        args = {name: value for name, value in action.args.items() if name in parameters_of(kind)}
        references = {each.on[1] for each in self.actions if each.verb == "dedupe" and len(each.on) > 1}
        for source in (each for each in self.actions if each.kind is kind and not (each.where or each.limit)):
            # What is checked for repeats is the place that is added to, so a missing address is asked for once.
            both_missing = source.name in references and all(isinstance(each, Given) for each in args.values())
            if source.args == args or (both_missing and source.args.keys() == args.keys()):
                action = replace(action, args=action.args | source.args, lands_in=source.name)
                break
        else:
            why = "To see what is there already."
            action = replace(action, lands_in=self._add(action, "call", "existing", kind=kind, args=args, added=why))
        if only_new:
            why = "So that nothing is added twice."
            new = self._add(action, "dedupe", on=(action.on[0], action.lands_in), by=action.by, added=why)
            action = replace(action, on=(new,), by=())
        return action

    def _add(self, beside: Action, verb: str, name: str = "", **fields: Any) -> str:
        fresh = self._fresh(name or f"{verb} {fields['on'][0]}", beside.name)
        self.actions.append(Action(name=fresh, place=beside.place, verb=verb, **fields))
        return fresh

    def _fresh(self, wanted: str, *reserved: str) -> str:
        return fresh_name(wanted, {*(each.name for each in self.actions), *reserved})


def _is_on_the_result(action: Action, given: Filter) -> bool:
    """As in "the regions with a count over 2"."""
    made = [action.label, *(each for each in action.options if each == "count")]
    return (
        action.verb in ("aggregate", "compute")
        and bool(match_name(given.field, made))
        and not match_name(given.field, [*action.fields, *action.by])
    )


def fresh_name(wanted: str, taken: set[str]) -> str:
    """Fit to be a task's id."""
    stem = name = "_".join(re.findall(r"[a-z0-9]+", wanted.lower()))[:40] or "step"
    number = 1
    while name in taken or name in ("input", "item"):
        number += 1
        name = f"{stem}_{number}"
    return name
