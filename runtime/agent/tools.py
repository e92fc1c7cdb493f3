"""A role's tools. A call passes its allowlist and budget, and a failure becomes the call's result."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from intents.arguments import build
from intents.errors import PermanentError, explain
from intents.references import as_text
from intents.wording import suggest
from runtime.agent.prompting import bounded
from runtime.guards import allowlists, metering
from runtime.library.contents import AnyRole
from runtime.models import schemas
from runtime.models.base import Tool, ToolCall, ToolResult, tool_name
from runtime.processor.processor import perform
from runtime.processor.reply import Part
from runtime.processor.work import Work
from workers.changes import ConflictError


class Used(NamedTuple):
    step: str
    intent: str
    arguments: str
    output: Any
    error: str | None


Watch = Callable[[Used], None]


class Toolbox:
    def __init__(self, work: Work, role: AnyRole, watch: Watch | None = None) -> None:
        self._work = work
        self._role = role
        self._watch = watch
        self._kinds = {tool_name(kind.name): kind for kind in filter(None, map(work.library.kind, role.tools))}
        self._failed: dict[str, str] = {}
        """For each tool with an effect whose last call failed: the step that says so."""

    def offered(self) -> list[Tool]:
        return [Tool(name, kind.description, schemas.untitled(kind.schema)) for name, kind in self._kinds.items()]

    async def use(self, call: ToolCall, step: str) -> ToolResult:
        output, error = await self._outcome(call, step)
        if self._watch is not None:
            kind = self._kinds.get(call.name)
            self._watch(Used(step, kind.name if kind else call.name, call.arguments or "{}", output, error))
        if error is not None:
            return ToolResult(call.id, error, is_error=True)
        return ToolResult(call.id, bounded(as_text(output)) or "Done.")

    async def _outcome(self, call: ToolCall, step: str) -> tuple[Any, str | None]:
        work, failure = self._work, f"{step}/failed"
        if (failed := work.recall(failure)) is None:
            await metering.tool_call(work, step)
            try:
                output = await self._perform(call, step)
            except ConflictError:
                raise
            except Exception as error:
                failed = {"error": explain(error), "write": work.write_failed, "outside": work.outside}
                work.write_failed = False
                work.note(failure, failed)
                await work.save()
            else:
                work.parts.pop(self._failed.pop(call.name, ""), None)  # the model has corrected its call
                return output, None
        work.outside |= failed["outside"]
        if call.name in self._kinds and self._kinds[call.name].effect != "read":
            work.say(failure, Part("text", f"✗ {self._kinds[call.name].name} failed: {failed['error']}"))
            if not failed["write"]:
                self._failed[call.name] = failure
        return None, failed["error"]

    async def _perform(self, call: ToolCall, step: str) -> Any:
        if call.name not in self._kinds:
            self._work.audit(call.name[:100], "denied", decision="allowlist")
            raise PermanentError(f"There is no tool '{call.name}'.{suggest(call.name, self._kinds)}")
        arguments = await self._work.blobs.with_bytes(json.loads(call.arguments or "{}"))
        intent = build(self._kinds[call.name], arguments)
        allowlists.check_called(self._work, self._role, intent)
        return await perform(self._work, intent, step, "tool")
