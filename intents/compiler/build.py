"""Stage 4: makes the graph. The same program always gives the same one.

Tasks wait only for what they refer to, so independent work runs side by side. A task whose condition fails is
skipped, and so is whatever has nothing else to go on.
"""

from collections.abc import Mapping
from typing import Any

from intents.catalogue import Catalogue
from intents.compiler.filling import Filler
from intents.compiler.naming import Names
from intents.compiler.program import Operation, Program
from intents.compiler.schemas import Output, output_of, parameters_of
from intents.compiler.tasks import Json, Result, added_task, head_of, only_when
from intents.references import literal, pointing

_NOTHING = "Nothing fits, so there was nothing to deliver."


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
        self._ids = Names(each.name for each in program.operations)
        self._results: dict[str, Result] = {}
        self._filler = Filler(program.name, self._results, self._ids)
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
            name, when = self._ids.claim("nothing"), {"not": _joined("any", self._deliveries)}
            title, why = "Say so if nothing fits", "Silence could be taken for a fault."
            self.dependencies.append((self.tasks[0]["id"], name))  # all that it refers to may have been skipped
            self.tasks.append(added_task(name, title, why, "data.value", {"value": _NOTHING}, when))
        if self._unread:
            name, any_unread = self._ids.claim("unread"), _joined("any", map(_filled, self._unread))
            title, why = "Name what was left unread", "A result must not pass for whole."
            self.tasks.append(added_task(name, title, why, "data.value", {"value": self._unread}, any_unread))

    def _condition(self, operation: Operation) -> Json | None:
        probes = [self._results[name].probe for name in operation.on]
        minds = operation.needs_rows and self._program.if_empty != "deliver" and probes and all(probes)
        parts = [_joined("any", map(_filled, probes))] if minds else []
        if operation.only_if and (probe := self._results[operation.only_if].probe):
            parts.append(_filled(probe))
        return _joined("all", parts) if parts else None

    def _text(self, operation: Operation, when: Json | None) -> None:
        """The outputs of a run's last tasks are what its user is shown."""
        if not operation.delivers:
            value = self._filler.filled_in(operation.args["text"])
            self._results[operation.name] = Result("", value, is_text=True)
            return
        first, readers = self._results[operation.on[0]], self._readers(operation.on[0])
        maker = next(each for each in self._program.operations if each.name == operation.on[0])
        lead = operation.content["text"].lead
        is_plain = len(readers) == len(operation.on) == 1 and not (operation.only_if or lead) and maker.per == "all"
        if is_plain and first.task and (first.is_text or maker.role):  # as it stands, it is a last task
            self._deliveries[-1] = next(each for each in self.tasks if each["id"] == first.task).get("when")
            return
        before = len(self.tasks)
        value = self._filler.content(operation, operation.content["text"], self.tasks, when)
        if len(operation.on) == 1 and not lead and len(self.tasks) > before:
            self.tasks[-1] |= head_of(operation)
        else:
            self.tasks.append(head_of(operation) | {"intent": "data.value", "args": {"value": value}} | only_when(when))

    def _once(self, operation: Operation, when: Json | None) -> None:
        task = self._filler.call(operation, self.tasks, when) | only_when(when)
        self.tasks.append(task)
        name, whole = task["id"], pointing(task["id"])
        if operation.role:
            self.dependencies += [
                (each.task, name) for each in map(self._results.__getitem__, operation.on) if each.task
            ]
        may_be_skipped = operation.name not in self._never_skipped
        path, _, has_unread = self._output(operation)
        if has_unread:
            self._unread.append(pointing(name, "unread?"))
        if operation.is_text:
            self._results[name] = Result(name, whole, True, whole if may_be_skipped else "")
        elif path:
            is_one_row = operation.intent == "data.aggregate" and not operation.args.get("by") and not may_be_skipped
            self._results[name] = Result(name, pointing(name, path), probe="" if is_one_row else pointing(name, path))
        elif operation.intent == "model.classify":
            self._as_rows(operation, {operation.into: whole}, when)
        elif path == "" and not may_be_skipped:
            self._results[name] = Result(name, [whole])
        elif operation.role and not self._is_worked_on(operation):
            self._results[name] = Result(name, [whole], probe=whole)
        elif self._readers(operation.name):
            self._as_rows(operation, whole, None)

    def _as_rows(self, operation: Operation, value: Any, when: Json | None) -> None:
        name, why = self._ids.claim(f"{operation.name} rows"), "The next step works on a table."
        self.tasks.append(added_task(name, "Take its rows", why, "data.rows", {"value": value}, when))
        self._results[operation.name] = _table(name)

    def _fan_out(self, operation: Operation, when: Json | None) -> None:
        rows, inner = self._results[operation.on[0]].value, list[Json]()
        call = self._filler.call(operation, inner, None)
        if operation.then:
            inner.append(call | {"id": self._ids.claim("fetch")})
            call = self._following(operation, inner[-1]["id"])
        if inner or operation.delivers:
            last = self._ids.claim(f"{operation.name} one")
            body = {
                "tasks": [*inner, call | {"id": last}],
                "output": pointing(last) if self._readers(operation.name) else "",
            }
            call = head_of(operation) | {"workflow": body}
        self.tasks.append(call | {"each": rows, "on_error": "continue"} | only_when(when))
        if self._readers(operation.name):
            self._gather(operation, rows, when)

    def _gather(self, operation: Operation, rows: Any, when: Json | None) -> None:
        name = self._ids.claim(f"{operation.name} all")
        args = {"rows": rows, "results": pointing(operation.name), "into": literal(operation.into or "result")}
        args |= {"drop_failed": True} if operation.drops_failures else {}
        self.tasks.append(added_task(name, "Gather the results", "Each goes with its row.", "data.gather", args, when))
        self._results[operation.name] = _table(name)
        self._unread.append(pointing(name, "unread"))

    def _following(self, operation: Operation, before: str) -> Json:
        given = {each.name for each in output_of(self._catalogue.intents[operation.intent].output).columns}
        names = [name for name in parameters_of(self._catalogue.intents[operation.then]) if name in given]
        return head_of(operation) | {"intent": operation.then, "args": {name: pointing(before, name) for name in names}}

    def _output(self, operation: Operation) -> Output:
        kind = self._catalogue.roles[operation.role] if operation.role else self._catalogue.intents[operation.intent]
        return output_of(kind.output)

    def _readers(self, name: str) -> list[Operation]:
        return [each for each in self._program.operations if name in (*each.on, each.only_if)]

    def _is_worked_on(self, operation: Operation) -> bool:
        readers = self._readers(operation.name)
        return len(readers) > 1 or any(each.intent or each.role for each in readers)


def _table(task: str) -> Result:
    return Result(task, pointing(task, "rows"), probe=pointing(task, "rows"))


def _filled(reference: str) -> Json:
    return {"left": reference, "op": "not empty"}


def _joined(how: str, conditions: Any) -> Json:
    parts = list(conditions)
    return parts[0] if len(parts) == 1 else {how: parts}
