"""Writes an operation's arguments as templates, with the tasks that put results into the form that it takes."""

from collections.abc import Mapping
from typing import Any

from intents.compiler.naming import Names, fresh_name
from intents.compiler.program import Content, Operation, Use, Words
from intents.compiler.tasks import Json, Result, added_task, head_of
from intents.references import literal, pointing
from intents.workflow import INPUT

_IN_A_MESSAGE = 15_000


class Filler:
    def __init__(self, goal: str, results: Mapping[str, Result], ids: Names) -> None:
        self._goal, self._results, self._ids = goal, results, ids

    def call(self, operation: Operation, tasks: list[Json], when: Json | None) -> Json:
        content = next((self.content(operation, each, tasks, when) for each in operation.content.values()), None)
        args = self.filled_in(operation.args, content)
        if not operation.role:
            return head_of(operation) | {"intent": operation.intent, "args": args}
        # A role is shown the outputs of the tasks before it, so only what no task outputs is put in its text.
        quoted = [each for name, each in args["data"].items() if operation.per != "all" or not self._results[name].task]
        text = "\n\n".join([args["text"], *(each if isinstance(each, str) else each[0] for each in quoted)])
        return {"id": operation.name, "name": operation.title, "role": operation.role, "description": text}

    def content(self, operation: Operation, content: Content, tasks: list[Json], when: Json | None) -> Any:
        """Adds the tasks that put results into the form wanted. For a file, it gives the id of its task."""
        own = {"all": None, "item": [pointing("item")], "group": pointing("item", "rows")}[operation.per]
        pieces: list[Any] = []
        for index, name in enumerate(operation.on if content.form == "text" else operation.on[:1]):
            result = self._results[name]
            if content.form == "text" and not (index or content.shows_first):
                continue
            if content.form == "record" and not content.fields:
                return pointing("item")
            rows = own if own and not index else result.value
            if result.is_text or (content.form == "rows" and not content.fields):
                pieces.append(rows)
                continue
            intent, title, args = _shaping(
                content if not index else content.model_copy(update={"fields": (), "by": ()}), self._goal
            )
            task, why = self._ids.claim(f"{content.form} {name}"), f'"{operation.title}" takes it in that form.'
            args = {"rows": rows} | self.filled_in(args)
            tasks.append(added_task(task, title, why, intent, args, when))
            if content.form == "record":
                return pointing(task, "rows", "0")
            pieces.append(
                {"rows": pointing(task, "rows"), "file": task, "bytes": task}.get(content.form) or pointing(task)
            )
        if content.form == "text":
            return "\n\n".join(filter(None, [self.filled_in(content.lead), *pieces]))
        return [pieces[0]] if content.form == "values" and self._results[operation.on[0]].is_text else pieces[0]

    def filled_in(self, value: Any, content: Any = None) -> Any:
        if isinstance(value, dict):
            return {name: self.filled_in(part, content) for name, part in value.items()}
        if isinstance(value, list):
            return [self.filled_in(part, content) for part in value]
        if isinstance(value, Words):
            return "".join(self.filled_in(part, content) for part in value.parts)
        if not isinstance(value, Use):
            return literal(value) if isinstance(value, str) else value
        if value.what in ("rows", "data"):
            return self._results[value.name].value
        if value.what == "content":
            return pointing(content, value.name) if value.name else content
        return pointing(INPUT if value.what == "input" else "item", *filter(None, [value.name]))


def _shaping(content: Content, goal: str) -> tuple[str, str, Json]:
    fields: Json = {"fields": list(content.fields)} if content.fields else {}
    if content.form == "text":
        by = {"by": list(content.by)} if content.by else {}
        return (
            "data.render",
            f"Write the rows as a {content.format}",
            {"format": content.format, **fields, **by, "most_characters": _IN_A_MESSAGE},
        )
    if content.form in ("rows", "record"):
        return (
            "data.select",
            "Put the fields in their columns",
            fields | ({"names": list(content.names)} if content.names else {}),
        )
    if content.form == "values":
        return "data.column", "List the values", {"field": content.fields[0]} if content.fields else {}
    return (
        "data.file",
        f"Make the {content.format.upper()} file",
        {"format": content.format, "name": fresh_name(goal), **fields},
    )
