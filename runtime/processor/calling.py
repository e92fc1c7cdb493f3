"""Calls a performer: behind its breaker, within its timeout, and again after a fault that may pass."""

import asyncio
import inspect
from hashlib import sha256
from itertools import count, islice
from typing import Any
from urllib.parse import urlsplit

from intents import limits
from intents.base import Intent
from intents.catalogue import connector_of
from intents.errors import (
    LONGEST_PAUSE,
    NotSentError,
    OutcomeUnknownError,
    PermanentError,
    is_outage,
    pause_before_retry,
)
from intents.performer import Outcome, Performer
from intents.wording import duration
from runtime.connections.service import uses_connections
from runtime.guards.authority import Source
from runtime.guards.rules import fits
from runtime.processor.work import Step, Work


async def call(work: Work, performer: Performer, intent: Intent, step: str, source: Source) -> Outcome:
    if performer.local:
        return await _invoke(work, performer, intent, step)
    breakers, service = work.breakers, _service(intent, work.origin.user)
    await breakers.admit(service)
    for failures in count():
        try:
            outcome = await _timed(work, performer, intent, step, source)
        except Exception as error:
            # A task is tried again through its queue, where waiting holds no worker.
            is_safe = performer.effect != "write" or isinstance(error, NotSentError)
            pause = pause_before_retry(error, failures, None) if is_safe and source != "task" else None
            if pause is None or pause > LONGEST_PAUSE:
                if not is_outage(error):
                    await breakers.succeeded(service)
                elif work.node is None or work.node.claim.failures == 0:  # a call counts once, however often tried
                    await breakers.failed(service)
                raise
            await asyncio.sleep(pause)
        else:
            break
    await breakers.succeeded(service)
    return outcome


def _service(intent: Intent, user: str) -> str:
    """One site that is down must not shut off the others, nor one user's account those of other users."""
    connector, url = connector_of(intent.type), str(intent.__dict__.get("url") or "")
    try:
        host = urlsplit(url if "//" in url else f"//{url}").netloc.rpartition("@")[2].lower() if url else ""
    except ValueError:
        host = ""
    name = f"{connector}:{host[:200]}" if host else connector
    return f"{name} for {user}" if uses_connections(connector) else name


async def _timed(work: Work, performer: Performer, intent: Intent, step: str, source: Source) -> Outcome:
    settings = work.services.settings
    seconds = next((limit for pattern, limit in settings.timeouts.items() if fits(intent.type, [pattern])), None)
    if source != "task":
        seconds = seconds or settings.intent_timeout
    elif seconds is None or (work.node is not None and work.node.task.timeout):
        return await _invoke(work, performer, intent, step)
    try:
        async with asyncio.timeout(seconds) as timer:
            return await _invoke(work, performer, intent, step)
    except TimeoutError:
        if timer.expired():
            raise OutcomeUnknownError(f"{intent.type} took longer than {duration(seconds)}.") from None
        raise


async def _invoke(work: Work, performer: Performer, intent: Intent, step: str) -> Outcome:
    given = Step(sha256(f"{work.journal.job_id}\n{step}".encode()).hexdigest()[:32], work.now, work.origin, work, step)
    try:
        if performer.is_async:
            result = await performer.run(intent, given)
        elif inspect.isasyncgenfunction(performer.run):
            result = await _yielded(performer.run(intent, given))
        else:
            result = await asyncio.to_thread(_call_plain, performer, intent, given)
    except SystemExit as error:
        raise PermanentError(f"The performer of {intent.type} tried to exit the program.") from error
    if isinstance(result, Outcome):
        return result
    if isinstance(result, Intent):
        return Outcome(then=[result])
    if isinstance(result, list | tuple) and any(isinstance(item, Intent) for item in result):
        words = " ".join(str(item) for item in result if not isinstance(item, Intent))
        return Outcome(receipt=words, then=[item for item in result if isinstance(item, Intent)])
    return Outcome(result)


def _call_plain(performer: Performer, intent: Intent, given: Step) -> Any:
    result = performer.run(intent, given)
    return list(islice(result, limits.INTENTS_PER_JOB + 1)) if inspect.isgenerator(result) else result


async def _yielded(generator: Any) -> list[Any]:
    items = []
    async for item in generator:
        items.append(item)
        if len(items) > limits.INTENTS_PER_JOB:
            break
    return items
