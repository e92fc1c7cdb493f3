"""A performer's outcome as the journal holds it, and what that adds to the reply and the history."""

from typing import Any

from pydantic_core import to_json

from intents.base import Intent
from intents.destinations import destinations
from intents.performer import Outcome, Performer
from intents.references import as_text
from intents.wording import clip
from roles.context import Action
from runtime.guards.authority import Source
from runtime.processor.reply import Part
from runtime.processor.work import Staged, Work

Entry = dict[str, Any]


_REMEMBERED_OUTPUT = 1000
_MARKS = ("outside", "personal", "off_record")


def entry_of(work: Work, performer: Performer, outcome: Outcome) -> Entry:
    output = work.blobs.plain(outcome.output)
    entry: Entry = {"output": None if output is None else work.blobs.pack(output, performer.outside)}
    if outcome.receipt:
        entry["receipt"] = outcome.receipt
    if performer.outside and (outcome.receipt or outcome.then or output is not None):
        entry["outside"] = True
    if isinstance(outcome, Staged):
        entry |= {name: getattr(outcome, name) for name in ("text", *_MARKS) if getattr(outcome, name)}
    if outcome.then:
        for further in outcome.then:
            work.library.performer(further)
        entry["then"] = [work.blobs.plain({"type": each.type, **each.arguments()}) for each in outcome.then]
    return entry


async def take_in(work: Work, performer: Performer, intent: Intent, step: str, entry: Entry, source: Source) -> Any:
    """Adds a step's result to the reply and the history."""
    output = await work.blobs.unpack(entry["output"])
    for mark in entry.keys() & _MARKS:
        setattr(work, mark, True)
    if performer.finds_links:
        work.found_links.update(destinations({"": output}, None))
    if performer.effect == "read":
        if source == "post":
            work.say(step, Part("text", entry.get("text") or entry.get("receipt") or clip(as_text(output), 20_000)))
        return output
    if "receipt" in entry:
        work.say(step, Part("receipt", entry["receipt"]))
    if "text" in entry:
        work.say(f"{step}/text", Part("text", entry["text"]))
    if work.task is None:
        work.actions.append(
            Action(type=intent.type, output=output if len(to_json(output)) <= _REMEMBERED_OUTPUT else None)
        )
    return output
