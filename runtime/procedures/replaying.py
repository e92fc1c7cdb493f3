"""Makes recorded calls and checks again, under the role's own tools, rules and budget."""

import asyncio
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

from intents.procedures.evidence import found_again, holds, leads_of
from intents.procedures.placeholders import filled
from intents.procedures.recording import TOGGLING, digest_of
from intents.procedures.results import Call, Recorded, ToolResult
from runtime.agent.tools import Toolbox
from runtime.agent.universal import budget_of
from runtime.models.base import ToolCall, tool_name
from runtime.procedures.attempt import Attempt

_POLL_SECONDS = 0.2
_LATE_SECONDS = 1


class Replay:
    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self._tools = Toolbox(attempt.work, attempt.role, attempt.note_use)
        self._steps = (f"{attempt.scope}/replay:{number}" for number in count())

    async def calls(self, recorded: Recorded) -> bool:
        """Whether all were made. It stops at the first sign that things have changed."""
        self._attempt.has_replayed = True
        with self._as_the_role():
            for call in recorded.calls:
                if not await self._call(call):
                    return False
        return True

    async def checks(self, recorded: Recorded, *, patient: bool = True) -> dict[str, str] | None:
        """The values to keep, if all that was recorded holds. A page is given a while to get there."""
        attempt, step = self._attempt, next(self._steps)
        # Work that goes on after a question must take the same path, whatever the page shows by then.
        if (noted := attempt.work.recall(step)) is None:
            patience = attempt.work.services.settings.browser_patience if attempt.has_browser and patient else 0
            give_up = time.monotonic() + patience
            while (kept := self._kept(recorded, await attempt.page())) is None and time.monotonic() < give_up:  # noqa: ASYNC110
                await asyncio.sleep(_POLL_SECONDS)
            if kept is not None and recorded.lacks and patience:  # what must not be there may be on its way
                await asyncio.sleep(min(patience, _LATE_SECONDS))
                now = attempt.observed(await attempt.page())
                kept = None if any(holds(filled(each, attempt.data | kept), now) for each in recorded.lacks) else kept
            attempt.work.note(step, noted := {"kept": kept})
        found: dict[str, str] | None = noted["kept"]
        return found

    def _kept(self, recorded: Recorded, page: str) -> dict[str, str] | None:
        attempt, kept = self._attempt, {}
        seen = attempt.observed(page, attempt.given.progress.tools if attempt.phase == "verification" else ())
        for place in recorded.findings:
            if (value := found_again(place, seen, attempt.data)) is None:
                return None
            kept[place.name] = value
        data, now = attempt.data | kept, attempt.observed(page) or seen
        is_shown = all(holds(filled(each, data), seen) for each in recorded.shows) and all(
            filled(lead, data) in leads_of(filled(each, data), seen)
            for each, lead in zip(recorded.shows, recorded.leads, strict=False)
        )
        return kept if is_shown and not any(holds(filled(each, data), now) for each in recorded.lacks) else None

    async def _call(self, call: Call) -> bool:
        attempt = self._attempt
        arguments = filled(call.arguments, attempt.data)
        if call.needs and await self.checks(Recorded(shows=[call.needs])) is None:
            return False
        if call.target:
            effort = "glance" if call.optional else "careful"
            found = await self._use(
                "browser.locate", {"description": filled(call.target, attempt.data), "effort": effort}
            )
            if found.error is not None:
                if call.optional:
                    attempt.tools.pop()
                return call.optional
            if call.intent in TOGGLING and found.output["is_on"] != call.was_on:
                return False
            arguments |= {"element": found.output["id"]}
        result = await self._use(call.intent, arguments)
        return result.error is None and call.digest in ("", digest_of(result.output, attempt.data))

    async def _use(self, intent: str, arguments: dict[str, Any]) -> ToolResult:
        await self._tools.use(
            ToolCall(id="", name=tool_name(intent), arguments=json.dumps(arguments)), next(self._steps)
        )
        return self._attempt.tools[-1]

    @contextmanager
    def _as_the_role(self) -> Iterator[None]:
        work, role = self._attempt.work, self._attempt.role
        work.acting.append((role.name, budget_of(work, role)))
        try:
            yield
        finally:
            work.acting.pop()
