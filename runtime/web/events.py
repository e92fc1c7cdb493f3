"""A conversation as server-sent events."""

import asyncio
import time
from collections.abc import AsyncIterator

from fastapi.sse import KEEPALIVE_COMMENT, format_sse_event
from pydantic import BaseModel

from runtime.channels import conversations
from runtime.services import Services
from runtime.web.callers import Caller
from workers.graph import views
from workers.signals import RECHECK_SECONDS, Signals
from workers.supervision import wait_for_event

_PROGRESS_SECONDS = 0.25
_KEEPALIVE_SECONDS = 10
_RUNS_SHOWN = 10


class Running(BaseModel):
    runs: list[views.Progress]


async def conversation_events(
    services: Services, signals: Signals, stopping: asyncio.Event, conversation: str, reader: Caller, cursor: str
) -> AsyncIterator[bytes]:
    hinted = asyncio.Event()
    drafts: list[str] = []
    running, looked, sent = Running(runs=[]), 0.0, 0.0

    def on_draft(payload: str) -> None:
        drafts[:] = [payload] if payload else []  # each holds the whole text, so only the last matters
        hinted.set()

    with (
        signals.listening(f"chat:{conversation}", lambda _: hinted.set()),
        signals.listening(f"draft:{conversation}", on_draft),
    ):
        while not stopping.is_set():
            hinted.clear()
            if time.monotonic() - sent > _KEEPALIVE_SECONDS:
                sent = time.monotonic()
                yield KEEPALIVE_COMMENT
            if drafts:
                yield format_sse_event(event="draft", data_str=drafts.pop())
            messages = await services.conversations.served(conversation, reader.may_see, cursor)
            for message in messages:
                cursor = message.id
                yield format_sse_event(event="message", id=cursor, data_str=message.model_dump_json())
            # Progress is looked at rather than published, so a run of 10,000 tasks costs no more than one of three.
            if messages or time.monotonic() - looked >= _PROGRESS_SECONDS:
                looked, before = time.monotonic(), running
                if (running := await _running(services, conversation)) != before:
                    yield format_sse_event(event="progress", data_str=running.model_dump_json())
            moving = any(run.status == "running" for run in running.runs)
            await wait_for_event(hinted, _PROGRESS_SECONDS if moving else RECHECK_SECONDS)


async def _running(services: Services, conversation: str) -> Running:
    ids = sorted(await services.store.read("SMEMBERS", conversations.key("runs", conversation)))[:_RUNS_SHOWN]
    found = await asyncio.gather(*(views.progress(services.store, run) for run in ids))
    return Running(runs=[run for run in found if run is not None and run.status not in views.ENDED])
