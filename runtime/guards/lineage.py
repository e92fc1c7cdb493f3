"""What a reference in a workflow points at, and which table a fan-out's cell first comes from."""

from typing import Any

from intents.references import Reference, references, resolve, sole_reference
from intents.workflow import Task, WorkflowIntent

ITEM = "[]"


class Lineage:
    """A source is a task's path, or that path and `ITEM` for its item."""

    def __init__(self, workflow: WorkflowIntent) -> None:
        self.tasks = dict(workflow.walk())

    def source(self, path: str, name: str, has_item: bool = True) -> str:
        """Empty for the input."""
        while path:
            parent, task = path.rpartition("/")[0], self.tasks[path]
            if has_item and task.each is not None and task.item == name:
                return path + ITEM
            if (sibling := f"{parent}/{name}".removeprefix("/")) in self.tasks:
                return sibling
            path, has_item = parent, True
        return ""

    def sources(self, path: str, template: Any, has_item: bool = True) -> list[str]:
        return [found for name, _ in references(template) if (found := self.source(path, name, has_item))]

    def list_behind(self, item: str, cell: Reference) -> tuple[str, Any]:
        """The template for the list that a part of an item comes from, and the task in which it stands.

        Gathering a model's results leaves a row's other cells as they were, so those are traced on to its rows.
        """
        path = item.removesuffix(ITEM)
        rows = self.tasks[path].each
        while cell.path and (gather := self._whole(path, rows, "rows")):
            written = self._columns_written(gather)
            if written is None or _stem(cell.path[0]) in map(_stem, written):
                break
            path, rows = gather, self.tasks[gather].args.get("rows")
        return path, rows

    def _whole(self, path: str, template: Any, *part: str) -> str:
        """The task, if the template is just that part of its output."""
        found = sole_reference(template) if isinstance(template, str) else None
        source = self.source(path, found.name, has_item=False) if found and found.path == part else ""
        return source if source in self.tasks else ""

    def _columns_written(self, path: str) -> list[str] | None:
        """None unless it gathers a model step's results, into columns that the graph spells out."""
        task = self.tasks[path]
        if task.intent != "data.gather" or task.each is not None:
            return None
        step = self.tasks.get(self._whole(path, task.args.get("results")))
        names = _columns_of(step, task.args.get("into", "result")) if step and step.each is not None else None
        return None if references(names) else resolve(names, {})


def _columns_of(step: Task, into: Any) -> list[Any] | None:
    if step.intent in ("model.write", "model.classify"):  # their output is always a text
        return [into]
    fields = step.args.get("fields")
    if step.intent == "model.extract" and isinstance(fields, list) and all(isinstance(each, dict) for each in fields):
        return [each.get("name") for each in fields]
    return None


def _stem(column: str) -> str:
    """A reference also reaches a column whose name goes on after a dot, or lacks its question mark."""
    return str(column).partition(".")[0].rstrip("?")
