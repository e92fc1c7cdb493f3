"""The intent processor. Every intent passes through `perform`, whoever asked for it."""

from collections.abc import Iterable
from functools import partial
from itertools import islice
from typing import Any, Literal

from pydantic_core import PydanticSerializationError

from intents import limits
from intents.arguments import build
from intents.base import Intent
from intents.destinations import destinations
from intents.errors import (
    DeniedError,
    PermanentError,
    explain,
    is_outage,
)
from intents.performer import Outcome, Performer
from intents.workflow import Task, WorkflowIntent
from runtime.guards import trust
from runtime.guards.authority import Source, authorise
from runtime.processor.calling import call
from runtime.processor.entries import Entry, entry_of, take_in
from runtime.processor.work import Staged, Work
from runtime.processor.writes import Audit, write_once
from workers.changes import ConflictError


def detect(returned: Any) -> list[str | Intent]:
    """What a post-processor returned, as a list: a string, an intent, or an iterable of both."""
    if returned is None:
        return []
    single = isinstance(returned, str | Intent | dict) or hasattr(returned, "model_dump")
    items = [returned] if single or not isinstance(returned, Iterable) else returned
    found = list(islice(items, limits.INTENTS_PER_POST + 1))
    if len(found) > limits.INTENTS_PER_POST:
        raise PermanentError(f"A role may return at most {limits.INTENTS_PER_POST} items. Use a workflow for more.")
    for item in found:
        if not isinstance(item, str | Intent):
            raise TypeError(f"`post` must return text and intents, not {type(item).__name__}")
    return found


async def perform(work: Work, intent: Intent, step: str, source: Source, depth: int = 0) -> Any:
    """Carry out an intent, or recall that it was, then any that follow from it. Returns its output."""
    work.performed += 1
    if depth > limits.INTENT_DEPTH or work.performed > limits.INTENTS_PER_JOB:
        raise PermanentError(
            f"Intents keep leading to further intents ({intent.type}). They may go {limits.INTENT_DEPTH} deep, "
            f"and there may be {limits.INTENTS_PER_JOB:,} in one turn or task."
        )
    performer = work.library.performer(intent)
    if source == "pre" and performer.effect != "read":
        raise PermanentError(f"`pre` may only read, and {intent.type} is not a read. Return it from `post`.")
    if source != "pre" and depth == 0:
        work.intents.append(intent)
    if source == "post" and work.task is None and performer.effect != "read" and not performer.staged:
        intent = as_run(intent)  # a turn's commit cannot hold an effect on the world, only the run of it
        performer = work.library.performer(intent)

    step = f"{step}:{intent.type}"
    entry = None if source == "pre" and work.stale else work.recall(step)
    if entry is None:
        entry = await _audited(work, performer, intent, step, source, depth)
    output = await take_in(work, performer, intent, step, entry, source)
    for index, further in enumerate(entry.get("then", ())):
        kind = work.library.catalogue.intents[further["type"]]
        following = build(kind, await work.blobs.with_bytes(further))
        last = await perform(work, following, f"{step}/{index}", source, depth + 1)
        if entry["output"] is None:
            output = last
    return output


def as_run(intent: Intent) -> WorkflowIntent:
    # The arguments travel as the run's input, where no text is ever read as a reference.
    arguments = intent.arguments()
    task = Task(
        id="task",
        name=intent.type,
        intent=intent.type,
        args={name: f"{{{{input.{name}}}}}" for name in arguments},
    )
    return WorkflowIntent(name=intent.type, tasks=(task,), input=arguments)


async def _audited(work: Work, performer: Performer, intent: Intent, step: str, source: Source, depth: int) -> Entry:
    detail = "" if performer.private else _shown(intent)
    decision = ""
    try:
        decision = await authorise(work, performer, intent, step, source, depth)
        return await _carry_out(
            work, performer, intent, step, source, partial(work.audit, intent.type, detail=detail, decision=decision)
        )
    except ConflictError:
        raise
    except Exception as error:
        outcome: Literal["denied", "failed"] = "denied" if isinstance(error, DeniedError) else "failed"
        work.audit(intent.type, outcome, detail, explain(error), decision=decision)
        work.outside |= performer.outside and outcome == "failed"  # an error can quote the other side
        if performer.fallback is None or not is_outage(error) or work.write_failed:
            raise
    entry = entry_of(work, performer, Outcome(then=[performer.fallback(intent)]))
    work.note(step, entry)
    return entry


def _shown(intent: Intent) -> str:
    if isinstance(intent, WorkflowIntent):
        return f"{intent.name}: {', '.join(dict.fromkeys(intent.uses()))}"
    try:
        return intent.__pydantic_serializer__.to_json(intent, exclude={"type"}, exclude_unset=True)[:4000].decode(
            errors="ignore"
        )
    except PydanticSerializationError:  # it holds bytes, or an object
        return repr(intent)[:4000]


async def _carry_out(
    work: Work, performer: Performer, intent: Intent, step: str, source: Source, audit: Audit
) -> Entry:
    if performer.staged:
        outcome = await call(work, performer, intent, step, source)
        entry = entry_of(work, performer, outcome)
        work.stage(step, entry, outcome.changes if isinstance(outcome, Staged) else ())
        audit(None)
        if source == "tool":
            await work.save(staged=True)
        return entry
    if performer.effect != "read" and work.commit is None:
        return {"output": None, "text": f"(This is a dry run, so {intent.type} was not performed.)"}
    if performer.effect == "write":
        entry = await write_once(work, performer, intent, step, source, audit)
    else:
        entry = entry_of(work, performer, await call(work, performer, intent, step, source))
    audit("dropped" if "skipped" in entry else "done")
    if performer.finds_links:
        work.also(
            trust.remembering(
                work, "yes", trust.FOUND, destinations({"": await work.blobs.unpack(entry["output"])}, None)
            )
        )
    if (
        source == "tool"
        and performer.effect != "read"
        and not (performer.enclosed or entry.keys() & {"receipt", "text"})
    ):
        entry["receipt"] = f"Done: {intent.type}."
    work.note(step, entry)
    if performer.effect == "write" or (performer.effect == "repeatable" and (source != "task" or "then" in entry)):
        await work.save()
        work.write_in_doubt = False
    return entry
