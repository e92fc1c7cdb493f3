"""The way through a job that grounding has come so far: its actions, and what the result of each looks like."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from intents.catalogue import Catalogue
from intents.compiler.actions import Action, Job
from intents.compiler.checking import Checker
from intents.compiler.naming import Names
from intents.compiler.shapes import Shape, result_of
from intents.data.columns import Column


class Walk:
    def __init__(self, job: Job, catalogue: Catalogue, check: Checker) -> None:
        self.job, self.catalogue, self.check = job, catalogue, check
        self._names = Names(each.name for each in job.actions)
        self.actions: dict[str, Action] = {}
        self.shapes: dict[str, Shape] = {}

    def first(self, action: Action) -> Shape:
        return self.shapes[action.on[0]] if action.on else Shape()

    def keep(self, action: Action, made: Sequence[Column] = ()) -> None:
        self.actions[action.name] = action
        self.shapes[action.name] = result_of(action, [self.shapes[name] for name in action.on], made)

    def before(self, action: Action, verb: str, why: str, made: Sequence[Column] = (), **fields: Any) -> Action:
        """Puts in a step that the plan took for granted, and gives the action that works on its result."""
        name = self._names.claim(f"{verb} {action.on[0]}")
        own: dict[str, Any] = {"place": action.place, "on": action.on[:1], "only_if": action.only_if}
        self.keep(Action(name=name, verb=verb, added=why, **own, **fields), made)
        return replace(action, on=(name, *action.on[1:]))

    def line_of(self, name: str) -> Iterator[Action]:
        """The actions that a result's rows came through, from the last back to the first."""
        while name:
            yield (action := self.actions[name])
            name = action.on[0] if action.on else ""

    def ancestry(self, name: str) -> set[str]:
        return {name}.union(*map(self.ancestry, self.actions[name].on))
