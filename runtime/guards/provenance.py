"""Which of a task's destinations need a question. A graph shows where each argument comes from."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from intents.base import Intent
from intents.destinations import destinations, names_a_destination
from intents.errors import PermanentError
from intents.references import references, resolve
from intents.workflow import Task
from runtime.processor.work import Work
from workers.blobs import is_outside
from workers.graph.layout import task_path
from workers.graph.node import Node


def vouched_for(work: Work, node: Node, intent: Intent, arguments: dict[str, Any]) -> set[str]:
    declared = work.library.performer(intent).destinations
    if not destinations(given := intent.arguments(), declared):
        return set()
    is_named = _is_named_up_front(node, intent.type, task_path(node.id))
    vouched = set()
    for name, template in node.task.args.items():
        argument = {name: given.get(name, arguments[name])}
        if _is_inside(node, template):
            vouched.update(destinations(argument, declared))
        elif is_named and destinations({name: template}, declared):
            vouched.update(_shown({name: template}, argument) if declared is None else destinations(argument, declared))
    return vouched


def _shown(template: Any, value: Any) -> Iterator[str]:
    """The destinations whose names the template spells out. One in a record that it only refers to was not shown."""
    if isinstance(template, dict) and isinstance(value, dict):
        for name in template.keys() & value.keys():
            is_one = names_a_destination(name)
            yield from destinations({name: value[name]}, None) if is_one else _shown(template[name], value[name])
    elif isinstance(template, list) and isinstance(value, list | tuple):
        for part, filled in zip(template, value, strict=False):
            yield from _shown(part, filled)


def of_items(work: Work, node: Node, values: dict[str, Any], items: list[Any]) -> dict[str, list[str]]:
    """By intent type, the destinations from outside that are already known for a fan-out's items."""
    holder, found = node.task, defaultdict[str, dict[str, None]](dict)
    inner = holder.workflow.tasks if holder.workflow else ()
    tasks = {f"{task_path(node.id)}/{task.id}": task for task in inner if task.each is None} or {
        task_path(node.id): holder
    }
    for path, task in tasks.items():
        if (kind := work.library.kind(task.intent or "")) is None or _is_named_up_front(node, kind.name, path):
            continue
        performer = work.library.performers[kind.name]
        known = {
            name: template
            for name, template in task.args.items()
            if not _is_inside(node, template)
            and all(
                each.name in (*values, holder.item) and each.name not in {t.id for t in inner}
                for each in references(template)
            )
        }
        for item in items if known and not performer.staged else ():
            scope = values | {holder.item: item}
            with suppress(PermanentError, KeyError):  # that item fails, or asks, by itself
                if _runs(holder, scope) and _runs(task, scope):
                    found[kind.name] |= dict.fromkeys(destinations(resolve(known, scope), performer.destinations))
    return {intent: list(each) for intent, each in found.items()}


def _runs(task: Task, scope: dict[str, Any]) -> bool:
    return task.when is None or task.when.holds(scope)


def _is_named_up_front(node: Node, intent: str, path: str) -> bool:
    return intent in node.header.grant.intents and path not in node.header.grant.unnamed


def _is_inside(node: Node, template: Any) -> bool:
    read = [each.name for each in references(template)]
    return not node.header.outside and all(name in node.packed and not is_outside(node.packed[name]) for name in read)
