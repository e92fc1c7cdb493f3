"""Draws a run's tasks."""

import json
from collections.abc import Iterator
from typing import Any

View = dict[str, Any]
"""A run, a task or a question, as the API gives it."""

MARKS = {
    "succeeded": "✓",
    "failed": "✗",
    "running": "▶",
    "waiting": "?",
    "uncertain": "?",
    "skipped": "-",
    "cancelled": "-",
}
_CHILDREN_SHOWN = 20


def tree(tasks: View, start: int, indent: str) -> Iterator[str]:
    shown = list(tasks.items())
    if indent and len(shown) > _CHILDREN_SHOWN:  # of many items, those that did not work matter most
        shown = sorted(shown, key=lambda pair: pair[1]["status"] == "succeeded")[:_CHILDREN_SHOWN]
    for index, (task_id, task) in enumerate(shown, 1):
        last = index == len(tasks)
        label = task_id if task["name"] == task_id else f"{task_id} ({short(task['name'])})"
        timing = f"  at +{_seconds(task['began'] - start)} {took(task)}" if task["began"] else ""
        tries = f"  attempt {task['failures'] + 1}" if task["failures"] else ""
        branch = indent + ("└─" if last else "├─")
        yield f"{branch} {MARKS.get(task['status'], '·')} {label}: {task['status']}{timing}{tries}"
        below = indent + ("   " if last else "│  ")
        detail = task["error"] or (task["output"] is not None and as_text(task["output"]))
        if detail:
            lines = detail[:2000].splitlines()[:20]
            yield from (f"{below}  {line}" for line in lines)
            if len(detail) > 2000 or len(detail.splitlines()) > 20:
                yield f"{below}  … (--json has all of it)"
        yield from tree(task["tasks"] or {}, start, below)
    if len(shown) < len(tasks):
        yield f"{indent}└─ and {len(tasks) - len(shown):,} more"


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def short(text: str) -> str:
    return " ".join(text.split())[:80]


def took(view: View) -> str:
    return f"in {_seconds(view['ended'] - view['began'])}" if view["ended"] and view["began"] else ""


def _seconds(milliseconds: int) -> str:
    return f"{milliseconds} ms" if abs(milliseconds) < 1000 else f"{milliseconds / 1000:.1f} s"
