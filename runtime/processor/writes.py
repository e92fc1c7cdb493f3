"""Carries out a `write`, which must never be repeated silently."""

from collections.abc import Callable
from itertools import count

from intents.base import Intent
from intents.core import Ask
from intents.errors import (
    IntentError,
    NotSentError,
    OutcomeUnknownError,
    PermanentError,
    explain,
)
from intents.performer import Performer
from intents.references import as_text
from intents.wording import clip, one_line
from runtime.guards.audit import Outcome as AuditOutcome
from runtime.guards.authority import Source
from runtime.processor.calling import call
from runtime.processor.entries import Entry, entry_of
from runtime.processor.questions import ask
from runtime.processor.work import Work

Audit = Callable[[AuditOutcome | None], None]


async def write_once(
    work: Work, performer: Performer, intent: Intent, step: str, source: Source, audit: Audit
) -> Entry:
    """A fenced `begin` goes first. One that has no result is never tried again without the user's word."""
    for attempt in count():
        begun = f"{step}/begun:{attempt}"
        if (earlier := work.recall(begun)) is None:
            break
        details = clip(as_text(work.blobs.plain(intent.arguments())), 300)
        where = f"Task '{work.task[1]}' of run {work.task[0]}" if work.task else "I"
        doubt = Ask(
            question=f"{where} was interrupted during {intent.type} {details}. Its outcome is unknown: "
            f"it may or may not have happened. {earlier.get('why', '')}Retry it or skip it?",
            choices=("retry", "skip"),
        )
        if work.origin.unattended:
            work.unsound.append(begun)  # whoever retries the run has chosen to
        if ask(work, begun, doubt, uncertain=True) == "skip":
            return {
                "output": None,
                "skipped": True,
                "text": f"Skipped {intent.type}; whether it had happened is unknown.",
            }
    work.note(begun, {"at": work.now_ms})
    work.write_in_doubt = True
    audit("begun")
    await work.save(cancellable=True)
    try:
        outcome = await call(work, performer, intent, step, source)
    except OutcomeUnknownError as error:
        work.write_in_doubt = False  # the question takes over
        work.outside |= performer.outside
        work.note(begun, {"at": work.now_ms, "why": f"({one_line(str(error), 300)}) " if str(error) else ""})
        return await write_once(work, performer, intent, step, source, audit)
    except Exception as error:
        work.erase(begun)
        work.write_in_doubt, work.write_failed = False, not isinstance(error, NotSentError)
        if isinstance(error, IntentError):
            raise
        raise PermanentError(f"{explain(error)} (in a write, so part of it may have happened)") from error
    try:
        return entry_of(work, performer, outcome)
    except PermanentError as error:  # it did happen, and that must be recorded whatever it returned
        return {"output": None, "receipt": f"Done: {intent.type}. Its output was dropped. {error}"}
