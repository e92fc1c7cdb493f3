"""Lets a role decide again on what a turn recorded. What it returns is compared, and never carried out."""

import json
import re
import traceback
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, NoReturn

from pydantic import BaseModel

from intents.arguments import build
from intents.base import Intent
from intents.core import Ask
from intents.errors import IntentError, explain
from intents.performer import Performer
from intents.recurrence import zone_of
from roles.context import Answer
from runtime.agent.recordings import ASKED, RETURNED
from runtime.agent.universal import Agent
from runtime.library.contents import AnyRole
from runtime.models.base import Request
from runtime.models.fallback import Models
from runtime.models.objections import objection
from runtime.models.scripted import ScriptedModel
from runtime.processor.questions import Park
from runtime.processor.work import Step, Work
from runtime.replay.recording import Recording
from runtime.services import Services
from runtime.testing.halting import halt, surfacing
from runtime.testing.standins import call, rehearsing
from workers.journal import Journal

Item = str | dict[str, Any]
"""Text, or {"intent": ...}, with "tool": true if the model called it."""

Status = Literal["same", "changed", "unrecorded", "misfit", "failed"]


class Round(BaseModel):
    """One run of the role. `then` or `now` is None where it did not get as far as returning."""

    text: str
    answers: list[Answer]
    status: Status
    then: list[Item] | None
    now: list[Item] | None
    problem: str | None = None


class Replayed(BaseModel):
    turn: str
    at: datetime
    request: str
    reply: str
    status: Status
    failed_then: bool
    rounds: list[Round]


class NotRecordedError(Exception):
    def __init__(self, message: str, status: Status = "unrecorded") -> None:
        super().__init__(message)
        self.status: Status = status


async def replay(services: Services, recording: Recording, name: str, live: bool) -> Replayed:
    # With no commit, `perform` calls only reads, and staged performers, whose changes are dropped.
    library = rehearsing(services.loader.library, None if live else _unrecorded_read, [name])
    if not live:
        services = replace(services, models=Models([ScriptedModel(_unrecorded_reply)]))
    entries = {step: entry for step, entry in recording.entries.items() if not (live and "/model:" in step)}
    rounds: list[Round] = []
    ended: set[str] = set()
    for scope in recording.rounds(name):
        work = Work(
            services=services,
            library=library,
            origin=recording.origin,
            now_ms=recording.at_ms,
            journal=Journal(recording.job, None, dict(entries)),
            blobs=recording.blobs,
            commit=None,
        )
        place = scope.rpartition("/")[0]
        rounds.append(latest := await _round(work, recording, library.roles[name], scope, place not in ended))
        if latest.now is not None and not any(_is_question(item) for item in latest.now):
            ended.add(place)
    statuses = [each.status for each in rounds] or ["unrecorded"]
    return Replayed(
        turn=recording.id,
        at=datetime.fromtimestamp(recording.at_ms / 1000, zone_of(recording.origin.zone)),
        request=recording.origin.request,
        reply=recording.reply,
        status=next((status for status in statuses if status != "same"), "same"),
        failed_then=not rounds or any(each.then is None for each in rounds),
        rounds=rounds,
    )


async def _round(work: Work, recording: Recording, role: AnyRole, scope: str, reached: bool) -> Round:
    asked = await work.blobs.unpack(recording.recall(scope + ASKED)["context"])
    answers = [Answer.model_validate(each) for each in asked["answers"]]
    then = await _then(work, recording, scope)
    result = Round(text=asked["text"], answers=answers, status="changed", then=then, now=[])
    if not reached:
        return result.model_copy(update={"problem": "The role no longer asks, so this answer would not come."})
    work.now_ms = asked["now"]
    agent = Agent(work, recording.history)
    ctx = agent.context(asked["text"], asked["addressed"])
    try:
        with surfacing():
            _, items = await agent.decide(
                role, replace(ctx, answers=tuple(answers), seed=f"{recording.job}/{scope}"), scope
            )
        result.now = [
            *({"tool": True, "intent": _as_data(work, each)} for each in work.intents),
            *(each if isinstance(each, str) else {"intent": _as_data(work, each)} for each in items),
        ]
    except NotRecordedError as error:
        result.now, result.status, result.problem = None, error.status, str(error)
    except Park as park:
        result.now, result.status, result.problem = None, "unrecorded", f"It stops to ask: {park.question.text}"
    except (Exception, SystemExit) as error:
        result.now, result.status, result.problem = None, "failed", failure(error, work.services.home.roles)
    else:
        result.status = "same" if result.now == then else "changed"
    return result


async def _then(work: Work, recording: Recording, scope: str) -> list[Item] | None:
    if (returned := await work.blobs.unpack(recording.recall(scope + RETURNED))) is None:
        return None
    items: list[Item] = []
    for step, reply in recording.replies(scope):
        for index, called in enumerate(reply.calls):
            for done in recording.steps(rf"{re.escape(step)}/{index}:[\w.-]+"):
                data = json.loads(called.arguments or "{}") | {"type": done.rpartition(":")[2]}
                items.append({"tool": True, "intent": await _as_today(work, data, validated=False)})
    return [*items, *[each if isinstance(each, str) else {"intent": await _as_today(work, each)} for each in returned]]


async def _as_today(work: Work, data: dict[str, Any], validated: bool = True) -> dict[str, Any]:
    """Written as the intent would be now, so that spelling out a default is no difference."""
    if (kind := work.library.kind(data["type"])) is not None:
        with suppress(IntentError):
            today = _as_data(work, intent := build(kind, await work.blobs.with_bytes(data)))
            # A validator that rewrites values would otherwise hide the very change that it makes.
            whole = work.blobs.plain(intent)
            if not validated or all(whole.get(name) == v or isinstance(v, dict | list) for name, v in data.items()):
                return today
    return data


def _as_data(work: Work, intent: Intent) -> dict[str, Any]:
    return {"type": intent.type, **work.blobs.plain(intent.model_dump(exclude_defaults=True, by_alias=True))}


def _is_question(item: Item) -> bool:
    return isinstance(item, dict) and item["intent"]["type"] == Ask.model_fields["type"].default


def failure(error: BaseException, folder: Path) -> str:
    if isinstance(error, AssertionError) and " is not pure: " in str(error):
        return str(error)
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).parent == folder]
    return explain(error) + (f"\n{own[-1].filename}, line {own[-1].lineno}: {own[-1].line}" if own else "")


async def _unrecorded_read(real: Performer, intent: Intent, step: Step) -> NoReturn:
    halt(NotRecordedError(f"It now needs {call(intent)}, which this turn did not record. Try --live."))


def _unrecorded_reply(request: Request) -> NoReturn:
    if fault := objection(request):
        halt(NotRecordedError(f"The recorded model reply no longer fits: {fault} Try --live.", "misfit"))
    halt(NotRecordedError("It now needs a model reply, which this turn did not record. Try --live."))
