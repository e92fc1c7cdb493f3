"""Stage 2: puts the real columns and values in place of the plan's words, following each table through the steps."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from intents.catalogue import Catalogue, connector_of
from intents.compiler import pairing, preparing
from intents.compiler.actions import DATA_VERBS, RESHAPING_VERBS, Action, Job
from intents.compiler.checking import Checker, Doubt, Finding
from intents.compiler.conditions import grounded_filters
from intents.compiler.handing import KeyNeeded, handed_on
from intents.compiler.making import columns_made
from intents.compiler.matching import match_field
from intents.compiler.opening import TEXT_COLUMN, way_to_text
from intents.compiler.samples import Sample
from intents.compiler.shapes import Shape, result_of
from intents.compiler.walk import Walk


@dataclass(frozen=True)
class Grounded:
    job: Job
    shapes: dict[str, Shape]
    findings: list[Finding]
    doubts: list[Doubt]
    remarks: list[str]

    @property
    def unchecked(self) -> list[str]:
        """The fields that had to be taken on trust, if they are more than half of all."""
        fields = [each for each in self.findings if each.check == "field"]
        skipped = [each.wanted for each in fields if each.status == "skipped"]
        return list(dict.fromkeys(skipped)) if len(skipped) * 2 > len(fields) else []


def ground(job: Job, catalogue: Catalogue, samples: Mapping[str, Sample], answers: Mapping[str, str]) -> Grounded:
    """`samples` go by their sources' names, and `answers` by their doubts' keys."""
    walk = _Grounding(job, catalogue, samples, check := Checker(job.plan.assumptions, answers))
    try:
        for action in job.actions:
            walk.take(action)
    except KeyNeeded as key:
        wider = (replace(each, by=key.by) if each.name == key.step else each for each in job.actions)
        return ground(replace(job, actions=tuple(wider)), catalogue, samples, answers)
    grounded = Job(job.plan, tuple(walk.actions.values()))
    return Grounded(grounded, walk.shapes, check.findings, list(check.doubts.values()), check.remarks)


class _Grounding(Walk):
    def __init__(self, job: Job, catalogue: Catalogue, samples: Mapping[str, Sample], check: Checker) -> None:
        super().__init__(job, catalogue, check)
        self._samples = samples

    def take(self, action: Action) -> None:
        if action.is_source:
            self._source(action)
            return
        if self.first(action).is_text and action.asks_a_model:
            action = replace(action, per="all", part="", by=())
        if action.verb in DATA_VERBS:
            action = self._data_step(action)
        elif action.asks_a_model:
            action = self._model_step(action) if action.on else action
        elif action.on:
            action = handed_on(self, action)
        if action.per == "all" and action.cells:
            hint = (
                "Give a 'value', or name a table in 'on'. For a text of its own to each, give its step 'per' or 'by'."
            )
            raise action.error("ground", f"It has no table to take '{action.cells[0].field}' from.", hint)
        action, made = columns_made(action, self.first(action), self.check)
        self.keep(action, made)

    def _source(self, action: Action) -> None:
        sample = self._samples.get(action.name, Sample())
        shape = result_of(action, (), sample.columns)
        # Models list what they expect of a source. One that is missing only matters to a step that needs it.
        fields = tuple(filter(None, (self.check.field(action, shape, name, "minor") for name in action.fields)))
        self.actions[action.name] = replace(action, fields=fields, where=grounded_filters(action, shape, self.check))
        self.shapes[action.name] = replace(shape, shown=fields)

    def _data_step(self, action: Action) -> Action:
        if text := next((name for name in action.on if self.shapes[name].is_text), None):
            raise action.needs_a_table(text)
        if action.verb not in RESHAPING_VERBS:
            named = [*action.fields, *action.by, *(each.field for each in action.where)]
            action = preparing.with_inner_fields(self, action, named, flattens=action.verb in ("aggregate", "pivot"))
        if action.verb in ("aggregate", "pivot", "group"):
            action = preparing.with_periods(self, action)
        if action.verb == "sort":
            return self._sort(action)
        shape, check = self.first(action), self.check
        if action.verb in ("join", "dedupe") and len(action.on) > 1:
            return pairing.keyed(action, shape, self.shapes[action.on[1]], check)
        if action.verb == "limit" and action.by:
            raise action.error(
                "ground", "A limit is for a whole table, not for each group.", "Aggregate, or leave out 'by'."
            )
        if action.verb == "join":
            raise action.error("ground", "A join needs two tables.", "Name both in 'on'.")
        if action.verb in RESHAPING_VERBS:
            nested = [
                each.name for each in shape.columns if each.type == ("record" if action.verb == "expand" else "list")
            ]
            if not (wanted := action.part or next(iter((*action.fields, *action.by, *nested)), "")):
                raise action.error("ground", f"It does not say what to {action.verb}.", "Give its 'part'.")
            return replace(action, part=check.needed(action, shape, wanted))
        if action.verb == "select":
            return replace(action, fields=tuple(dict.fromkeys(check.wished(action, shape, action.fields).values())))
        wanted_keys = action.by or (action.fields if action.verb in ("group", "dedupe") else ())
        by = tuple(dict.fromkeys(check.needed(action, shape, name) for name in wanted_keys))
        action = replace(action, by=by, where=grounded_filters(action, shape, check))
        for name in dict.fromkeys(each.field for each in action.where):
            action = preparing.with_plain_dates(self, action, shape.column(name))
        return action

    def _sort(self, action: Action) -> Action:
        shape = self.first(action)
        keys = {
            self.check.needed(action, shape, name): down for name, down in preparing.sort_keys(action, shape.columns)
        }
        for name in keys:
            action = preparing.with_plain_dates(self, action, shape.column(name))
        while len(set(keys.values())) > 1:  # a sort has one direction, and keeps the order of rows that tie
            name, down = keys.popitem()
            action = self.before(action, "sort", "This settles ties.", by=(name,), options=("descending",) * down)
        return replace(action, by=tuple(keys), options=("descending",) * any(keys.values()))

    def _model_step(self, action: Action) -> Action:
        shape = self.first(action)
        if action.by and action.verb != "classify":
            action = preparing.with_periods(self, action)
            shape = self.first(action)
            by = tuple(self.check.needed(action, shape, name) for name in action.by)
            grouped = self.before(action, "group", "Each group is worked on by itself.", by=by)
            return replace(grouped, per="item", part="", by=())
        found = match_field(action.part, shape.columns).sure if action.part else None
        column = shape.column(found.name) if found else None
        if column is not None:
            self.check.field(action, shape, action.part, "normal")
        if column is not None and column.format == "records":
            action = self.before(action, "flatten", f"Each of the {column.name} is read by itself.", part=column.name)
        elif column is not None and column.type != "url" and column.name != "url":
            return replace(action, part=column.name)
        way = way_to_text(self.first(action), self.catalogue)
        is_implied = (
            way and connector_of(way[0].name) == shape.connector and (action.per == "item" or action.verb == "extract")
        )
        if way and (action.part or is_implied):
            action = self.before(action, "open", "A model can only work on their text.", chain=way, per="item")
            return replace(action, part=TEXT_COLUMN)
        if action.part and column is None and shape.is_known:
            return replace(action, part=self.check.field(action, shape, action.part, "minor") or "")
        return replace(action, part="")
