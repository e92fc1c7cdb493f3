"""Stage 4: makes the graph. The same program always gives the same one.

Tasks wait only for what they refer to, so independent work runs side by side. A task whose condition fails is
skipped, and so is whatever has nothing else to go on.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from intents.catalogue import Catalogue
from intents.compiler.program import Content, Operation, Program, Use, Words
from intents.compiler.schemas import Output, output_of, parameters_of
from intents.compiler.understand import fresh_name
from intents.references import literal, pointing

Json = dict[str, Any]

_IN_A_MESSAGE = 15_000
_NOTHING = "Nothing fits, so there was nothing to deliver."


class _Result(NamedTuple):
    task: str
    value: Any
    """A template for its rows, or its text."""
    is_text: bool = False
    probe: str = ""
    """A reference that is empty if it has nothing, where that can be."""


def build(program: Program, catalogue: Catalogue, inputs: Mapping[str, str]) -> Json:
    graph = _Graph(program, catalogue)
    for operation in program.operations:
        graph.add(operation)
    graph.close()
    workflow: Json = {"name": program.name, "tasks": graph.tasks}
    if graph.dependencies:
        workflow["dependencies"] = [{"source": source, "target": target} for source, target in graph.dependencies]
    if program.inputs:
        workflow["input"] = {each.name: inputs.get(each.name, each.default) for each in program.inputs}
    return workflow


class _Graph:
    def __init__(self, program: Program, catalogue: Catalogue) -> None:
        self._program, self._catalogue = program, catalogue
        self._taken = {each.name for each in program.operations}
        self._results: dict[str, _Result] = {}
        self._never_skipped: set[str] = set()
        self._unread: list[str] = []
        self._deliveries: list[Json | None] = []
        """The condition of each."""
        self.tasks: list[Json] = []
        self.dependencies: list[tuple[str, str]] = []

    def add(self, operation: Operation) -> None:
        when = self._condition(operation)
        if when is None and (not operation.on or self._never_skipped.intersection(operation.on)):
            self._never_skipped.add(operation.name)
        if operation.delivers:
            self._deliveries.append(when)
        if not (operation.intent or operation.role):
            self._text(operation, when)
        elif operation.per == "all":
            self._once(operation, when)
        else:
            self._fan_out(operation, when)

    def close(self) -> None:
        if self._program.if_empty == "say" and self._deliveries and all(self._deliveries):
            task = self._task("nothing", "Say so if nothing fits", "Silence could be taken for a fault.", "data.value")
            task |= {"args": {"value": _NOTHING}, "when": {"not": _joined("any", self._deliveries)}}
            self.dependencies.append((self.tasks[0]["id"], task["id"]))  # all that it refers to may have been skipped
            self.tasks.append(task)
        if self._unread:
            task = self._task("unread", "Name what was left unread", "A result must not pass for whole.", "data.value")
            self.tasks.append(
                task | {"args": {"value": self._unread}, "when": _joined("any", map(_filled, self._unread))}
            )

    def _condition(self, operation: Operation) -> Json | None:
        probes = [self._results[name].probe for name in operation.on]
        minds = operation.needs_rows and self._program.if_empty != "deliver" and probes and all(probes)
        parts = [_joined("any", map(_filled, probes))] if minds else []
        if operation.only_if and (probe := self._results[operation.only_if].probe):
            parts.append(_filled(probe))
        return _joined("all", parts) if parts else None

    def _task(self, name: str, title: str, why: str, intent: str) -> Json:
        self._taken.add(fresh := fresh_name(name, self._taken))
        return {"id": fresh, "name": title, "description": literal(why), "intent": intent}

    def _text(self, operation: Operation, when: Json | None) -> None:
        """The outputs of a run's last tasks are what its user is shown."""
        if not operation.delivers:
            value = self._filled_in(operation.args["text"], operation, None)
            self._results[operation.name] = _Result("", value, is_text=True)
            return
        first, readers = self._results[operation.on[0]], self._readers(operation.on[0])
        maker = next(each for each in self._program.operations if each.name == operation.on[0])
        lead = operation.content["text"].lead
        is_plain = len(readers) == len(operation.on) == 1 and not (operation.only_if or lead) and maker.per == "all"
        if is_plain and first.task and (first.is_text or maker.role):  # as it stands, it is a last task
            self._deliveries[-1] = next(each for each in self.tasks if each["id"] == first.task).get("when")
            return
        before = len(self.tasks)
        value = self._content(operation, operation.content["text"], self.tasks, when)
        if len(operation.on) == 1 and not lead and len(self.tasks) > before:
            self.tasks[-1] |= {"id": operation.name, "name": operation.title, "description": literal(operation.why)}
        else:
            self.tasks.append(_head(operation) | {"intent": "data.value", "args": {"value": value}} | _if(when))

    def _once(self, operation: Operation, when: Json | None) -> None:
        task = self._call(operation, self.tasks, when) | _if(when)
        self.tasks.append(task)
        name, whole = task["id"], pointing(task["id"])
        if operation.role:
            self.dependencies += [
                (each.task, name) for each in map(self._results.__getitem__, operation.on) if each.task
            ]
        may_be_skipped = operation.name not in self._never_skipped
        path, _, has_unread = self._output(operation)
        if has_unread and not operation.is_never_partial:
            self._unread.append(pointing(name, "unread?"))
        if operation.is_text:
            self._results[name] = _Result(name, whole, True, whole if may_be_skipped else "")
        elif path:
            is_one_row = operation.intent == "data.aggregate" and not operation.args.get("by") and not may_be_skipped
            self._results[name] = _Result(name, pointing(name, path), probe="" if is_one_row else pointing(name, path))
        elif operation.intent == "model.classify":
            self._as_rows(operation, {operation.into: whole}, when)
        elif path == "" and not may_be_skipped:
            self._results[name] = _Result(name, [whole])
        elif operation.role and not self._is_worked_on(operation):
            self._results[name] = _Result(name, [whole], probe=whole)
        elif self._readers(operation.name):
            self._as_rows(operation, whole, None)

    def _as_rows(self, operation: Operation, value: Any, when: Json | None) -> None:
        task = self._task(f"{operation.name} rows", "Take its rows", "The next step works on a table.", "data.rows")
        self.tasks.append(task | {"args": {"value": value}} | _if(when))
        self._results[operation.name] = _table(task["id"])

    def _fan_out(self, operation: Operation, when: Json | None) -> None:
        rows, inner = self._results[operation.on[0]].value, list[Json]()
        call = self._call(operation, inner, None)
        if operation.then:
            inner.append(call | {"id": self._task("fetch", "", "", "")["id"]})
            call = self._following(operation, inner[-1]["id"])
        if inner or operation.delivers:
            last = self._task(f"{operation.name} one", "", "", "")["id"]
            body = {
                "tasks": [*inner, call | {"id": last}],
                "output": pointing(last) if self._readers(operation.name) else "",
            }
            call = _head(operation) | {"workflow": body}
        self.tasks.append(call | {"each": rows, "on_error": "continue"} | _if(when))
        if self._readers(operation.name):
            task = self._task(f"{operation.name} all", "Gather the results", "Each goes with its row.", "data.gather")
            args = {"rows": rows, "results": pointing(operation.name), "into": literal(operation.into or "result")}
            self.tasks.append(
                task | {"args": args | ({"drop_failed": True} if operation.drops_failures else {})} | _if(when)
            )
            self._results[operation.name] = _table(task["id"])
            self._unread.append(pointing(task["id"], "unread"))

    def _following(self, operation: Operation, before: str) -> Json:
        given = {each.name for each in output_of(self._catalogue.intents[operation.intent].output).columns}
        names = [name for name in parameters_of(self._catalogue.intents[operation.then]) if name in given]
        return _head(operation) | {"intent": operation.then, "args": {name: pointing(before, name) for name in names}}

    def _call(self, operation: Operation, tasks: list[Json], when: Json | None) -> Json:
        content = next((self._content(operation, each, tasks, when) for each in operation.content.values()), None)
        args = self._filled_in(operation.args, operation, content)
        if not operation.role:
            return _head(operation) | {"intent": operation.intent, "args": args}
        # A role is shown the outputs of the tasks before it, so only what no task outputs is put in its text.
        quoted = [each for name, each in args["data"].items() if operation.per != "all" or not self._results[name].task]
        text = "\n\n".join([args["text"], *(each if isinstance(each, str) else each[0] for each in quoted)])
        return {"id": operation.name, "name": operation.title, "role": operation.role, "description": text}

    def _content(self, operation: Operation, content: Content, tasks: list[Json], when: Json | None) -> Any:
        """Adds the tasks that put results into the form wanted. For a file, it gives the id of its task."""
        own = {"all": None, "item": [pointing("item")], "group": pointing("item", "rows")}[operation.per]
        pieces: list[Any] = []
        for index, name in enumerate(operation.on if content.form == "text" else operation.on[:1]):
            result = self._results[name]
            if content.form == "text" and not (index or content.shows_first):
                continue
            if content.form == "record" and not content.fields:
                return pointing("item")
            if result.is_text or (content.form == "rows" and not content.fields):
                pieces.append(own if own and not index else result.value)
                continue
            intent, title, args = _shaping(
                content if not index else content.model_copy(update={"fields": (), "by": ()}), self._program.name
            )
            task = self._task(f"{content.form} {name}", title, f'"{operation.title}" takes it in that form.', intent)
            args = {"rows": own if own and not index else result.value} | self._filled_in(args, operation, None)
            tasks.append(task | {"args": args} | _if(when))
            if content.form == "record":
                return pointing(task["id"], "rows", "0")
            pieces.append(
                {"rows": pointing(task["id"], "rows"), "file": task["id"], "bytes": task["id"]}.get(content.form)
                or pointing(task["id"])
            )
        if content.form == "text":
            return "\n\n".join(filter(None, [self._filled_in(content.lead, operation, None), *pieces]))
        return [pieces[0]] if content.form == "values" and self._results[operation.on[0]].is_text else pieces[0]

    def _filled_in(self, value: Any, operation: Operation, content: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._filled_in(part, operation, content) for name, part in value.items()}
        if isinstance(value, list):
            return [self._filled_in(part, operation, content) for part in value]
        if isinstance(value, Words):
            return "".join(self._filled_in(part, operation, content) for part in value.parts)
        if not isinstance(value, Use):
            return literal(value) if isinstance(value, str) else value
        if value.what in ("rows", "data"):
            return self._results[value.name].value
        if value.what == "content":
            return pointing(content, value.name) if value.name else content
        return pointing("input" if value.what == "input" else "item", *filter(None, [value.name]))

    def _output(self, operation: Operation) -> Output:
        kind = self._catalogue.roles[operation.role] if operation.role else self._catalogue.intents[operation.intent]
        return output_of(kind.output)

    def _readers(self, name: str) -> list[Operation]:
        return [each for each in self._program.operations if name in (*each.on, each.only_if)]

    def _is_worked_on(self, operation: Operation) -> bool:
        readers = self._readers(operation.name)
        return len(readers) > 1 or any(each.intent or each.role for each in readers)


def _shaping(content: Content, name: str) -> tuple[str, str, Json]:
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
        {"format": content.format, "name": fresh_name(name, set()), **fields},
    )


def _head(operation: Operation) -> Json:
    return {"id": operation.name, "name": operation.title, "description": literal(operation.why)}


def _table(task: str) -> _Result:
    return _Result(task, pointing(task, "rows"), probe=pointing(task, "rows"))


def _filled(reference: str) -> Json:
    return {"left": reference, "op": "not empty"}


def _joined(how: str, conditions: Any) -> Json:
    parts = list(conditions)
    return parts[0] if len(parts) == 1 else {how: parts}


def _if(when: Json | None) -> Json:
    return {} if when is None else {"when": when}
