"""Decides whether a workflow can run, naming every fault."""

from collections import ChainMap, Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from typing import Any

from intents import limits
from intents.arguments import template_faults
from intents.catalogue import Catalogue
from intents.errors import PermanentError
from intents.references import Reference, references, sole_reference
from intents.wording import clip, suggest
from intents.workflow import INPUT, Task, WorkflowIntent

Scope = Mapping[str, Task | None]
"""The names that a reference may use. The input and items have no task behind them."""


def workflow_faults(workflow: WorkflowIntent, catalogue: Catalogue) -> list[str]:
    if fault := _size_fault(workflow):
        return [fault]
    checker = _Checker(catalogue, workflow.input)
    return first_faults(checker.graph(workflow, {INPUT: None}, ""))


def first_faults(faults: Iterable[str]) -> list[str]:
    found = list(dict.fromkeys(islice(faults, limits.FAULTS_NAMED + 1)))
    if len(found) > limits.FAULTS_NAMED:
        found[-1] = f"There are more faults than these {limits.FAULTS_NAMED}."
    return found


def too_large(tasks: int, depth: int) -> str | None:
    if tasks > limits.WORKFLOW_TASKS:
        return f"A workflow may have at most {limits.WORKFLOW_TASKS:,} tasks; this one has {tasks:,}."
    if depth > limits.WORKFLOW_DEPTH:
        return f"Workflows may be nested at most {limits.WORKFLOW_DEPTH} deep."
    return None


def _size_fault(workflow: WorkflowIntent) -> str | None:
    level, tasks, depth = [workflow], 0, 0
    while level:
        tasks, depth = tasks + sum(len(graph.tasks) for graph in level), depth + 1
        level = [task.workflow for graph in level for task in graph.tasks if task.workflow]
    return too_large(tasks, depth)


class _Checker:
    def __init__(self, catalogue: Catalogue, given: dict[str, Any]) -> None:
        self.catalogue = catalogue
        self.given = given

    @cached_property
    def roles(self) -> set[str]:
        return {role.name for role in self.catalogue.roles.values() if role.can_be_a_task}

    def graph(self, workflow: WorkflowIntent, outer: Scope, prefix: str) -> Iterator[str]:
        own: dict[str, Task | None] = {task.id: task for task in workflow.tasks}
        scope: Scope = ChainMap(own, outer) if prefix else {**outer, **own}  # type: ignore[arg-type]
        label = f"Task '{prefix[:-1]}': its workflow" if prefix else "The workflow"
        if not workflow.tasks:
            yield f"{label} has no tasks."
        if prefix and workflow.input:
            yield f"{label} takes no 'input'; it can use the outer references."
        if prefix and (workflow.mode != "attended" or workflow.budget):
            yield f"{label} takes no 'mode' or 'budget'; those of the whole run hold."
        if len(own) < len(workflow.tasks):
            for name, times in Counter(task.id for task in workflow.tasks).items():
                if times > 1:
                    yield f"Duplicate id: {times} tasks are called '{prefix}{name}'."
        for edge in workflow.dependencies:
            for end in (edge.source, edge.target):
                if end not in own:
                    yield f"A dependency names the unknown task '{prefix}{clip(end, 100)}'.{suggest(end, own)}"
        for task in workflow.tasks:
            inner = scope if task.each is None else ChainMap({task.item: None}, scope)  # type: ignore[arg-type]
            yield from (f"Task '{prefix}{task.id}': {fault}" for fault in self.task(task, scope, inner))
            if task.workflow is not None:
                yield from self.graph(task.workflow, inner, f"{prefix}{task.id}/")
        yield from (f"{label}'s output: {fault}" for fault in self.reads(references(workflow.output), scope))
        for cycle in _cycles(workflow.predecessors):
            yield "These tasks wait for each other in a cycle: " + clip(" → ".join(prefix + n for n in cycle), 400)

    def task(self, task: Task, scope: Scope, inner: Scope) -> Iterator[str]:
        if INPUT in (task.id, task.item):
            yield f"'{INPUT}' names the run's input; choose another name."
        if (task.role, task.intent, task.workflow).count(None) != 2:
            yield "give exactly one of 'role', 'intent' and 'workflow'."
        if task.args and task.intent is None:
            yield "'args' go with an 'intent'; a role takes a 'description'."
        if task.role is not None:
            yield from self.role(task.role, task.description)
        if task.intent is not None:
            yield from self.intent(task.intent, task.args)
        if isinstance(task.each, str) and not sole_reference(task.each):
            yield "'each' must be a list, or one reference such as {{mails.items}}."
        if isinstance(task.each, list) and len(task.each) > limits.EACH_ITEMS:
            yield f"'each' takes at most {limits.EACH_ITEMS:,} items."
        if task.each is not None:
            yield from self.reads(references(task.each), scope)
        if task.workflow is None:
            yield from self.reads(task.body_references, inner)
        elif task.when is not None:
            yield from self.reads(task.when.references(), inner)

    def role(self, name: str, description: str | None) -> Iterator[str]:
        if name not in self.roles:
            hint = " It is an intent." if self.catalogue.intent(name) else suggest(name, self.roles)
            yield f"unknown role '{clip(name, 100)}'.{hint}"
        if not description:
            yield "a role needs a 'description' of what to do."

    def intent(self, name: str, args: dict[str, Any]) -> Iterator[str]:
        kind = self.catalogue.intent(name)
        if kind is None:
            valid = [kind.name for kind in self.catalogue.intents.values() if kind.plannable]
            hint = " It is a role." if name in self.catalogue.roles else suggest(name, valid)
            yield f"unknown intent '{clip(name, 100)}'.{hint}"
        elif not kind.plannable:
            yield f"the intent '{name}' cannot be a task; only a role can return it."
        else:
            yield from (f"wrong argument for {name}: {fault}" for fault in template_faults(kind, args))

    def reads(self, found: Iterable[Reference], scope: Scope) -> Iterator[str]:
        for reference in found:
            if reference.name not in scope:
                hint = " Only a task with 'each' has an item." if reference.name == "item" else ""
                yield f"{reference} refers to no task.{hint or suggest(reference.name, scope)}"
            elif reference.name == INPUT:
                try:
                    reference.follow(self.given)
                except PermanentError as error:
                    yield f"missing input {error}"
            elif reference.path:
                fields = self.output_fields(scope[reference.name])
                if fields and reference.path[0] not in fields and not reference.path[0].endswith("?"):
                    yield f"{reference}: there is no '{reference.path[0]}'.{suggest(reference.path[0], fields)}"

    def output_fields(self, task: Task | None) -> list[str]:
        """The parts of a task's output, where they are known in advance."""
        if task is None or task.each is not None:
            return []
        if task.workflow is not None:
            return [inner.id for inner in task.workflow.tasks] if task.workflow.output is None else []
        kind = self.catalogue.roles.get(task.role) if task.role else self.catalogue.intent(task.intent or "")
        model = kind.output if kind else None
        if model is None or model.__pydantic_root_model__ or model.model_config.get("extra") == "allow":
            return []
        fields = [info.serialization_alias or name for name, info in model.model_fields.items()]
        return [*fields, *model.model_computed_fields]


def _cycles(predecessors: dict[str, list[str]]) -> Iterator[list[str]]:
    seen: set[str] = set()
    for task, sources in predecessors.items():
        if not seen.issuperset(sources):
            break
        seen.add(task)
    else:
        return  # written in running order, as most graphs are
    # Each search takes time in proportion to the graph, so their number is bounded.
    for _ in range(20):
        try:
            TopologicalSorter(predecessors).prepare()
        except CycleError as error:
            yield error.args[1]
            predecessors = predecessors | {task: [] for task in error.args[1]}
        else:
            return
