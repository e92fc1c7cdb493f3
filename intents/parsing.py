"""Reads a workflow from plain data. Faults of shape and faults of meaning are named together."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from intents.arguments import describe
from intents.catalogue import Catalogue
from intents.conditions import Condition
from intents.errors import InvalidWorkflowError, PermanentError
from intents.plain import plain
from intents.validation import first_faults, too_large, workflow_faults
from intents.workflow import Dependency, Task, WorkflowIntent


def parse_workflow(data: Any, given: dict[str, Any], catalogue: Catalogue) -> WorkflowIntent:
    """The workflow with `given` laid over its own input, or InvalidWorkflowError."""
    if not isinstance(data, dict):
        raise InvalidWorkflowError(["A workflow is an object with a list of 'tasks'."])
    if isinstance(data.get("tasks"), list) and (fault := too_large(len(data["tasks"]), 1)):
        raise InvalidWorkflowError([fault])
    if given and isinstance(defaults := data.get("input", {}), dict):
        data = {**data, "input": defaults | given}
    try:
        workflow = WorkflowIntent.model_validate(data)
    except ValidationError as error:
        raise InvalidWorkflowError(first_faults(_all_faults(data, error.errors(), catalogue))) from None
    if faults := [*workflow_faults(workflow, catalogue), *_unstorable(data)]:
        raise InvalidWorkflowError(faults)
    return workflow


def _unstorable(data: dict[str, Any]) -> list[str]:
    try:
        for part in ("tasks", "input", "output"):
            plain(data.get(part), bytes)
    except PermanentError as error:
        return [str(error)]
    return []


def _all_faults(data: dict[str, Any], details: list[ErrorDetails], catalogue: Catalogue) -> Iterator[str]:
    for detail in details:
        path, _, depth = _enclosing_task(data, detail["loc"])
        fault = describe(detail, _fields_at(detail["loc"]), skip=depth)
        yield f"Task '{path}': {fault}" if path else fault
    try:
        rest = WorkflowIntent.model_validate(_without_faulty_parts(data, details))
    except ValidationError:
        return
    if rest.tasks:
        yield from workflow_faults(rest, catalogue)


def _enclosing_task(data: Any, location: tuple[int | str, ...]) -> tuple[str, Any, int]:
    """The innermost task on the way to a location: its path, its data, and how far along it is."""
    names, task, depth = [], None, 0
    while location[depth : depth + 1] == ("tasks",) and len(location) > depth + 1:
        index = int(location[depth + 1])
        task, depth = data["tasks"][index], depth + 2
        names.append(str(task.get("id", f"#{index + 1}"))[:100] if isinstance(task, dict) else f"#{index + 1}")
        if location[depth : depth + 2] != ("workflow", "tasks") or len(location) <= depth + 2:
            break
        data, depth = task["workflow"], depth + 1
    return "/".join(names), task, depth


def _without_faulty_parts(data: dict[str, Any], details: list[ErrorDetails]) -> dict[str, Any]:
    data = deepcopy(data)
    owners = [(detail["loc"], *_enclosing_task(data, detail["loc"])[1:]) for detail in details]
    for number, (location, task, depth) in enumerate(owners):
        owner = data if task is None else task
        if not isinstance(owner, dict) or len(location) <= depth:
            continue
        if location[depth] == "workflow" and isinstance(owner.get("workflow"), dict):
            owner, depth = owner["workflow"], depth + 1
        if owner is task and location[depth] == "id":
            owner["id"] = f"unnamed-{number + 1}"
        else:
            owner.pop(str(location[depth]), None)
    return data


def _fields_at(location: tuple[int | str, ...]) -> list[str]:
    models: dict[int | str, type[BaseModel]] = {
        "tasks": Task,
        "dependencies": Dependency,
        "workflow": WorkflowIntent,
        "when": Condition,
    }
    model = next((models[part] for part in reversed(location[:-1]) if part in models), WorkflowIntent)
    return [info.alias or name for name, info in model.model_fields.items() if name != "type"]
