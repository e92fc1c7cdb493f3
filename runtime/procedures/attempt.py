"""One attempt at acting or verifying: what it knows, what it has used, and the result that it leaves."""

import json
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from time import time
from typing import Any

from intents.errors import IntentError, PermanentError, explain
from intents.procedures.actions import OfAStep
from intents.procedures.compiling import target_in, task_id, tools_of
from intents.procedures.definition import Placed
from intents.procedures.evidence import seen_in
from intents.procedures.placeholders import filled
from intents.procedures.results import Phase, Progress, Recorded, Result, Summary, ToolResult
from intents.procedures.scope import data_at, recording_key
from intents.recurrence import zone_of
from intents.references import as_text
from intents.wording import clip
from roles.builtin import procedures as roles
from runtime.agent.tools import Used
from runtime.browser.access import browsing, run_of, session_of, view_of
from runtime.ids import short_id
from runtime.library.contents import AnyRole
from runtime.procedures import records
from runtime.processor.work import Work
from workers.changes import ConflictError
from workers.graph import views

_ROLES = {
    (True, "action"): roles.precondition_action.name,
    (True, "verification"): roles.precondition_verification.name,
    (False, "action"): roles.step_action.name,
    (False, "verification"): roles.step_verification.name,
}
_RESULTS_HANDED_ON = 10
_OUTPUT_KEPT = 4000
_PAGE_KEPT = 300


@dataclass
class Attempt:
    work: Work
    given: OfAStep
    phase: Phase
    placed: Placed
    data: dict[str, str]
    earlier: list[Result]
    """This task's attempts that came to a conclusion."""
    recorded: Recorded | None
    tools: list[ToolResult] = field(default_factory=list)
    has_replayed: bool = False
    has_asked: bool = False
    _has_concluded: bool = False

    @classmethod
    async def at(cls, work: Work, given: OfAStep, phase: Phase) -> "Attempt":
        store, run, procedure = work.services.store, run_of(work), given.procedure
        if given.place >= len(procedure.placed) or (view := await views.summary(store, run)) is None:
            raise PermanentError("The procedure has no such step.")
        placed = procedure.placed[given.place]
        today = datetime.fromtimestamp(view.began / 1000, zone_of(work.origin.zone)).date().isoformat()
        data = data_at(procedure, given.place, {"unique": short_id(run, length=8), "today": today}, given.progress.kept)
        earlier = [
            each for each in await records.results_of(store, run, task_id(placed.title, phase)) if each.is_concluded
        ]
        attempt = cls(work, given, phase, placed, data, earlier, None)
        attempt.recorded = await attempt.recording_of(phase)
        return attempt

    async def recording_of(self, phase: Phase) -> Recorded | None:
        if self.given.fresh or not self.placed.step.replay:
            return None
        procedure, procedures = (
            self.given.procedure,
            records.Procedures(self.work.services.store, self.work.origin.user),
        )
        return await procedures.recorded(procedure.name, recording_key(procedure, self.given.place, phase))

    @property
    def scope(self) -> str:
        """A new attempt recalls nothing of the last."""
        return f"attempt:{len(self.earlier)}"

    @property
    def has_browser(self) -> bool:
        return bool(self.given.procedure.allowed_hosts)

    @property
    def words(self) -> str:
        step = self.placed.step
        return str(filled(step.action if self.phase == "action" else step.expect, self.data))

    @property
    def role(self) -> AnyRole:
        """With the tools that it has here. A verifier's only read."""
        library, name = self.work.library, _ROLES[self.placed.is_precondition, self.phase]
        if (role := library.roles.get(name)) is None:
            raise PermanentError(f"The role '{name}' is switched off in the settings.")
        own = (kind for kind in map(library.kind, role.tools) if kind)
        kinds = [
            *(kind for kind in own if self.has_browser or not kind.name.startswith("browser.")),
            *tools_of(self.given.procedure, library.catalogue),
        ]
        return replace(role, tools=[kind.name for kind in kinds if self.phase == "action" or kind.effect == "read"])

    def note_use(self, used: Used) -> None:
        at = self.work.recall(f"{used.step}/at") or round(time() * 1000)
        self.work.note(f"{used.step}/at", at)
        arguments = None
        with suppress(ValueError):
            arguments = json.loads(used.arguments)
        is_located = used.intent == "browser.locate" and used.error is None
        self.tools.append(
            ToolResult(
                intent=used.intent,
                arguments=arguments if isinstance(arguments, dict) else {},
                output=used.output,
                error=used.error,
                at=at,
                confidence=used.output["confidence"] if is_located else float(used.error is None),
            )
        )

    async def page(self) -> str:
        if not self.has_browser:
            return ""
        async with browsing(self.work) as session:
            return (await session.look()).text

    def observed(self, page: str, tools: Iterable[ToolResult] = ()) -> str:
        """A page, and what other tools than the browser's have given."""
        given = (each for each in (*tools, *self.tools) if not each.intent.startswith(("browser.", "procedure.")))
        return seen_in([page, *(_readable(each.output) for each in given if each.error is None)])

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        work = self.work
        if not (work.run and work.run.outside):  # what the procedure itself names is the user's own word
            work.own_words += [
                self.words,
                *(each for name, each in self.data.items() if name not in self.given.progress.kept),
            ]
        work.outside |= self.has_browser
        try:
            if self.has_browser:
                (await session_of(work)).purpose = target_in(self.words) or self.words
            yield
        except ConflictError:
            raise
        except Exception as error:
            if not self._has_concluded:
                await self.conclude(False, explain(error), 0, is_concluded=False)
            raise

    async def conclude(self, passed: bool, note: str, confidence: float, **more: Any) -> Progress:
        """A result is stored whether or not the task succeeds."""
        work, before, self._has_concluded = self.work, self.given.progress, True
        view = None
        with suppress(IntentError):
            view = await view_of(work) if self.has_browser else None
        screenshot = view and work.blobs.plain(view.screenshot)
        await work.save()
        assert work.node is not None
        result = Result(
            title=self.placed.title,
            phase=self.phase,
            passed=passed,
            note=note,
            confidence=confidence,
            began=work.node.claim.now,
            ended=await work.clock(),
            by="model" if not self.has_replayed else "both" if self.has_asked else "recording",
            model_calls=model_calls_of(work, self.scope),
            tools=tuple(map(_shortened, self.tools)),
            address=view.address if view else "",
            screenshot=screenshot,
            **more,
        )
        work.also(records.storing(work.node.run, task_id(self.placed.title, self.phase), len(self.earlier), result))
        work.parts = {step: part for step, part in work.parts.items() if part.kind == "receipt"}
        summary = Summary(**{name: getattr(result, name) for name in Summary.model_fields})
        return Progress(
            kept=before.kept | result.kept,
            results=(*before.results, summary)[-_RESULTS_HANDED_ON:],
            tools=result.tools,
            screenshot=screenshot,
            elements=view.elements if view else (),
        )


def model_calls_of(work: Work, scope: str) -> int:
    """From the journal, so that those before a question count too."""
    return sum(scope in step and step.rpartition("/")[2].startswith("model:") for step in work.journal)


def _readable(output: Any, name: str = "") -> str:
    """One value to a line, so that it can be quoted as it is."""
    if isinstance(output, dict):
        return "\n".join(_readable(part, key) for key, part in output.items())
    if isinstance(output, list):
        return "\n".join(_readable(part, name) for part in output)
    return f"{name}: {as_text(output)}" if name else as_text(output)


def _shortened(result: ToolResult) -> ToolResult:
    most, text = (
        _PAGE_KEPT if result.intent in ("browser.read", "browser.screenshot") else _OUTPUT_KEPT,
        as_text(result.output),
    )
    return result if len(text) <= most else result.model_copy(update={"output": clip(_readable(result.output), most)})
