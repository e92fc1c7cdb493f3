"""Stage 1, after the model: finds what each word of the plan names, and drafts the job's actions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from intents.catalogue import Catalogue, IntentType
from intents.compiler import binding
from intents.compiler.actions import CHAT, DATA_VERBS, EARLIER, FILE_FORMATS, MODEL_VERBS, Action, Job
from intents.compiler.drafting import Draft
from intents.compiler.faults import Fault, PlanError
from intents.compiler.matching import match_name
from intents.compiler.plan import Delivery, Plan, Setting, Source, Step
from intents.compiler.schemas import takes
from intents.compiler.wordings import as_meant
from intents.data.filters import Filter
from intents.wording import suggest

_WRITES = ("summarise", "summarize", "translate", "draft", "answer", "compare", "rewrite")
_FUNCTIONS = {"sum": "sum", "total": "sum", "count": "count", "average": "average", "min": "min", "max": "max"}
_OTHER_WORDS = {"deduplicate": "dedupe", "enrich": "join", "merge": "join", "combine": "stack", "order": "sort"}
_VERBS = {verb: verb for verb in (*MODEL_VERBS, *DATA_VERBS)} | _OTHER_WORDS
_VERBS |= dict.fromkeys(_WRITES, "write") | dict.fromkeys(_FUNCTIONS, "aggregate")
_WITHOUT_OPTIONS = ("filter", "limit", "select", "group", "stack", "flatten", "expand")
_DONE_ANYWAY = {("limit", "first"), ("group", "count")}
_HERE = (CHAT, "me", "user", "reply")


def understand(plan: Plan, catalogue: Catalogue, request: str | None = None) -> Job:
    draft = Draft(catalogue)
    reader = _Reader(plan, catalogue, request, draft)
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
    draft.show_the_rest()
    return Job(plan, tuple(draft.actions))


def is_offered(kind: IntentType) -> bool:
    """The others are there for the compilers, or need a browser that only a procedure opens."""
    return kind.plannable and not kind.name.startswith(("data.", "model.", "agent.", "procedure.", "browser."))


class _Reader:
    def __init__(self, plan: Plan, catalogue: Catalogue, request: str | None, draft: Draft) -> None:
        self._plan, self._catalogue, self._request, self._draft = plan, catalogue, request, draft
        self._kinds = [kind for kind in catalogue.intents.values() if kind.plannable]
        self._roles = {name: role for name, role in catalogue.roles.items() if role.can_be_a_task}
        self._results: dict[str, str] = {}
        """For each name that the plan has given so far, the action whose result it is."""
        self._latest: tuple[str, ...] = ()
        self.faults: list[Fault] = []

    @contextmanager
    def noting(self, name: str) -> Iterator[None]:
        """A fault does not stop the reading, so that all are named together."""
        try:
            yield
        except PlanError as error:
            self.faults += error.faults
        if name:
            self._results[name] = self._draft.actions[-1].name if self._draft.actions else name
            self._latest = (self._results[name],)

    def source(self, source: Source) -> None:
        action = Action(
            name=self._draft.fresh(source.name),
            label=source.name,
            place=f"source '{source.name}'",
            verb="call",
            fields=source.fields,
        )
        if source.read.casefold() == EARLIER:
            self._draft.actions.append(replace(action, verb=EARLIER))
            return
        kind = self._kind(action, source.read, lambda each: each.effect == "read", "source")
        action = self._bound(replace(action, kind=kind), source.settings)
        if action.per != "all":
            raise action.error("understand", "A source has no rows to take a setting from.", "Give a 'value'.")
        narrows = takes(kind, "where") or not source.where
        cuts = narrows and takes(kind, "limit")
        self._draft.actions.append(
            replace(action, where=source.where if narrows else (), limit=source.limit if cuts else 0)
        )
        if not narrows:
            self._draft.filtered(action, (action.name,), source.where)
        if source.limit and not cuts:
            self._draft.limit_the_last(action, source.limit)

    def step(self, step: Step) -> None:
        step = as_meant(step, _VERBS.get(self._word_for(step) or "", ""), self._results, len(self._draft.unused()) == 1)
        own = {name: getattr(step, name) for name in ("part", "instruction", "fields", "by", "options")}
        action = self._doing(
            Action(name=self._draft.fresh(step.name), label=step.name, place=f"step '{step.name}'", verb="", **own),
            step,
        )
        on = self._worked_on(action, step)
        on_result = tuple(each for each in step.where if _is_on_the_result(action, each))
        if not on and (action.verb not in ("write", "role", "call") or step.where or step.per == "item"):
            raise action.error("understand", "It has no data to work on.", "Add a source.")
        _check_keys(action, step, is_sorted=any(each.verb == "sort" for each in self._draft.actions))
        is_for_each = action.verb in ("extract", "classify") and len(on) == 1 if not step.per else step.per == "item"
        action = replace(action, per="item" if is_for_each else "all", only_if=self._condition(action, step.only_if))
        if action.verb == "filter":
            action = replace(action, on=on, where=step.where)
        else:
            on_rows = tuple(each for each in step.where if each not in on_result)
            action = replace(action, on=self._draft.filtered(action, on, on_rows), limit=step.limit)
        if action.kind is not None:
            action = self._bound(action, step.settings)
        self._draft.actions.append(action)
        self._draft.filtered(action, (action.name,), on_result)
        if step.limit and action.verb != "limit":
            self._draft.limit_the_last(action, step.limit)

    def delivery(self, delivery: Delivery) -> None:
        own = {name: getattr(delivery, name) for name in ("per", "fields", "by", "format")}
        action = Action(name=self._draft.fresh("deliver"), place=f"delivery to '{delivery.to}'", verb="show", **own)
        on = self._named(action, delivery.on) or self._latest
        if not on and (delivery.to.casefold() in _HERE or delivery.where or delivery.per != "all"):
            raise action.error("understand", "It has nothing to deliver.", "Add a source or a step.")
        action = replace(action, on=on)
        if not delivery.where and (delivery.per != "all" or any(each.field for each in delivery.settings)):
            action = self._draft.per_group(action)
        action = replace(action, only_if=self._condition(action, delivery.only_if))
        if delivery.to.casefold() not in _HERE:
            kind = self._kind(action, delivery.to, lambda each: each.effect != "read", "delivery")
            action = self._bound(replace(action, verb="call", kind=kind), delivery.settings)
        else:
            action = replace(action, instruction=binding.fixed_words(delivery.settings))
        if action.per == "all" and (action.content == "rows" or action.format in FILE_FORMATS):
            action = replace(action, on=self._draft.as_one(action, action.on))
        action = replace(action, on=self._draft.filtered(action, action.on, delivery.where))
        if action.content == "rows" or delivery.only_new:
            action = self._draft.landing(action, delivery.only_new)
        self._draft.actions.append(action)

    def _worked_on(self, action: Action, step: Step) -> tuple[str, ...]:
        stands_alone = (action.verb in ("write", "role") and not self._plan.sources and step.do not in _WRITES) or (
            action.kind is not None and action.kind.effect == "read" and not any(each.field for each in step.settings)
        )
        on = self._named(action, step.on) or (() if stands_alone and step.per != "item" else self._latest)
        if action.verb in ("join", "stack") and not step.on:
            on = tuple(each.name for each in self._draft.unused()) or on
        if action.verb in ("join", "dedupe") and len(on) > 2:
            raise action.error("understand", "It takes two tables at most.", "Use one step for each further table.")
        if (
            action.verb in DATA_VERBS
            and action.verb not in ("join", "dedupe")
            and (step.where or action.verb != "stack")
        ):
            on = self._draft.as_one(action, on)
        return on

    def _word_for(self, step: Step) -> str | None:
        return None if step.do in self._roles else match_name(step.do, _VERBS)

    def _doing(self, action: Action, step: Step) -> Action:
        roles = self._roles
        if (word := self._word_for(step)) is not None:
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

    def _bound(self, action: Action, settings: Sequence[Setting]) -> Action:
        return binding.bound(action, settings, self._request, self._plan.goal)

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
            each.on[0]
            for each in self._draft.actions
            if each.name == found and each.verb == "aggregate" and not each.by
        )
        return next(totals, found)  # a count of nothing still has a row


def _check_keys(action: Action, step: Step, is_sorted: bool) -> None:
    """What is passed over, or has no order to go by, would give a wrong result that looks right."""
    if action.verb in DATA_VERBS and step.settings:
        raise action.error("understand", f"'{action.verb}' takes no 'settings'.", "They are for sources and intents.")
    if action.verb in _WITHOUT_OPTIONS and {(action.verb, each) for each in step.options} - _DONE_ANYWAY:
        remedy = "Put the whole condition in 'where'." if action.verb == "filter" else "Leave them out."
        raise action.error("understand", f"'{action.verb}' takes no 'options'.", remedy)
    if action.verb == "aggregate" and action.by and step.limit and not is_sorted:
        cause = "Its totals are in no order, so a limit would keep any of them."
        raise action.error("understand", cause, "Give the 'limit' to a 'sort' step after it.")


def _is_on_the_result(action: Action, given: Filter) -> bool:
    """As in "the regions with a count over 2"."""
    made = [action.label, *(each for each in action.options if each == "count")]
    return (
        action.verb in ("aggregate", "compute")
        and bool(match_name(given.field, made))
        and not match_name(given.field, [*action.fields, *action.by])
    )
