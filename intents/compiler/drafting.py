"""The actions of a job so far, with those that its plan only implies: filters, limits, stacks and reads."""

from dataclasses import replace
from typing import Any

from intents.catalogue import Catalogue
from intents.compiler.actions import Action, Given
from intents.compiler.binding import reader_of
from intents.compiler.naming import fresh_name
from intents.compiler.schemas import parameters_of
from intents.data.filters import Filter


class Draft:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._passed_over: set[str] = set()
        self.actions: list[Action] = []

    def fresh(self, wanted: str, *reserved: str) -> str:
        return fresh_name(wanted, {*(each.name for each in self.actions), *reserved})

    def unused(self) -> list[Action]:
        used = {name for each in self.actions for name in (*each.on, each.only_if, each.lands_in)}
        return [each for each in self.actions if each.name not in used and not each.delivers]

    def as_one(self, action: Action, on: tuple[str, ...]) -> tuple[str, ...]:
        return (self._add(action, "stack", on=on, added="The next step takes one table."),) if len(on) > 1 else on

    def filtered(self, action: Action, on: tuple[str, ...], where: tuple[Filter, ...]) -> tuple[str, ...]:
        if not where:
            return on
        return (self._add(action, "filter", on=on[:1], where=where), *on[1:])

    def limit_the_last(self, action: Action, limit: int) -> None:
        self._add(action, "limit", on=(self.actions[-1].name,), limit=limit)

    def per_group(self, action: Action) -> Action:
        """A delivery to each group of a 'group' step is to get its rows, and not their count."""
        grouping = next((each for each in self.actions if (each.name,) == action.on and each.verb == "group"), None)
        if grouping is None:
            return action
        self._passed_over.add(grouping.name)
        return replace(action, on=grouping.on, per="group", by=grouping.by or grouping.fields)

    def landing(self, action: Action, only_new: bool) -> Action:
        """Reads the table that a delivery adds to, for its columns and for what it holds already."""
        if (kind := reader_of(action, self._catalogue) if action.kind else None) is None or not action.on:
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

    def show_the_rest(self) -> None:
        """Nobody asks for a result that they are not to see."""
        for each in self.unused():
            if each.name in self._passed_over:
                self.actions.remove(each)
            else:
                self.actions.append(Action(name=self.fresh("show"), place=each.place, verb="show", on=(each.name,)))

    def _add(self, beside: Action, verb: str, name: str = "", **fields: Any) -> str:
        fresh = self.fresh(name or f"{verb} {fields['on'][0]}", beside.name)
        self.actions.append(Action(name=fresh, place=beside.place, verb=verb, **fields))
        return fresh
