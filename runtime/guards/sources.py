"""Where the values of a workflow's tasks come from, and how an approval shows that."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice

from intents.arguments import defaults
from intents.destinations import destinations
from intents.plain import plain
from intents.references import references
from intents.wording import one_line
from intents.workflow import WorkflowIntent
from runtime.guards import wording
from runtime.guards.lineage import ITEM, Lineage
from runtime.guards.phrasing import Phrasing
from runtime.library.contents import Library

_SOURCES_SHOWN = 12


class Sources:
    def __init__(self, workflow: WorkflowIntent, library: Library) -> None:
        self._library = library
        self._lineage = Lineage(workflow)
        self._phrasing = Phrasing(self._lineage, plain(workflow.input, lambda data: f"({len(data):,} bytes)"))
        self._tasks = self._lineage.tasks
        self._reads: defaultdict[str, list[str]] = defaultdict(list)
        for path, task in self._tasks.items():
            self._reads[path] += self._lineage.sources(
                path, [task.args, task.description, task.workflow and task.workflow.output]
            )
            self._reads[path + ITEM] += self._lineage.sources(path, task.each, has_item=False)
            self._reads[path.rpartition("/")[0]].append(path)
        readers = defaultdict(list)
        for reader, sources in self._reads.items():
            for source in sources:
                readers[source].append(reader)
        self._by_model = set(_reach([path for path, task in self._tasks.items() if task.model_role], readers))
        self._from_outside = set(_reach([path for path in self._tasks if self._reads_outside(path)], readers))

    def destinations_of(self, path: str) -> list[str]:
        return destinations(self._phrasing.value(path, self._tasks[path].args), self._declared(path))

    def is_up_to_a_model(self, path: str) -> bool:
        """Whether a model has a say in where the task's effect goes."""
        return not self._by_model.isdisjoint(self._sources_of_destinations(path))

    def described(self, path: str, longest: int) -> Iterator[str]:
        task = self._tasks[path]
        kind = self._library.catalogue.intent(task.intent or "")
        assert kind is not None
        yield f"- {kind.name}" + ("" if task.title == kind.name else f" ({wording.quoted(one_line(task.title))})")
        values = self._phrasing.value(path, task.args) | plain(defaults(kind.model, task.args), repr)
        yield from (f"  {line}" for line in wording.arguments(values, self._declared(path), longest))
        parts, sources = path.split("/"), [*self._sources_of_destinations(path), *self._reads[path]]
        for holder in ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]:
            if (each := self._tasks[holder]).each is not None:
                yield f"  - once for {self._phrasing.each(holder)}"
                sources.append(holder + ITEM)
            if each.when is not None:
                yield f"  - only if {wording.quoted(self._phrasing.condition(holder, each.when), longest)}"
        yield from self._legend(path, sources, longest)
        if self.is_up_to_a_model(path):
            yield "  - a model chooses where this goes; if it has read outside text, I will ask with the real value"
        elif not self._from_outside.isdisjoint(self._sources_of_destinations(path)):
            yield "  - ⚠ where this goes is read from outside, and I will not ask again whatever it says"

    def _legend(self, path: str, sources: list[str], longest: int) -> Iterator[str]:
        """Back to the first sources, as a task that only passes a value on would otherwise hide them."""
        steering = set(islice(_reach(list(self._sources_of_destinations(path)), self._reads), 4 * _SOURCES_SHOWN))
        for shown, source in enumerate(each for each in _reach(sources, self._reads) if each in self._tasks):
            task = self._tasks[source]
            if shown == _SOURCES_SHOWN:
                yield "  - and from further tasks"
                return
            made = f"the role {task.role}" if task.role else task.intent or "a sub-workflow"
            only_reshapes = made.startswith(("data.", "model.")) and made != "data.value" and source not in steering
            details = not (task.name and only_reshapes) and self._phrasing.value(source, task.args or task.description)
            yield f"  - {self._phrasing.title(source)} comes from {made}" + (
                f" {wording.quoted(details, longest)}" if details else ""
            )

    def _declared(self, path: str) -> tuple[str, ...] | None:
        kind = self._library.kind(self._tasks[path].intent or "")
        return self._library.performers[kind.name].destinations if kind else None

    def _reads_outside(self, path: str) -> bool:
        kind = self._library.kind(self._tasks[path].intent or "")
        return kind is not None and self._library.performers[kind.name].outside

    def _sources_of_destinations(self, path: str) -> Iterator[str]:
        for reference in references(destinations(self._tasks[path].args, self._declared(path))):
            if (source := self._lineage.source(path, reference.name)).endswith(ITEM):
                yield from self._lineage.sources(*self._lineage.list_behind(source, reference), has_item=False)
            elif source:
                yield source


def _reach(first: list[str], edges: Mapping[str, list[str]]) -> Iterator[str]:
    """These and all that they lead to, nearest first."""
    queue = list(dict.fromkeys(first))
    seen = set(queue)
    for each in queue:
        yield each
        fresh = [other for other in dict.fromkeys(edges.get(each, ())) if other not in seen]
        seen.update(fresh)
        queue += fresh
