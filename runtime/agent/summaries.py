"""The job that condenses a long conversation. It follows a turn, so nobody waits for it."""

from contextlib import suppress
from functools import partial

import structlog

from intents.errors import IntentError
from intents.origin import Origin
from intents.wording import clip
from roles.builtin.historian import LONGEST_SUMMARY, historian
from roles.context import Exchange
from runtime.agent.universal import Agent
from runtime.channels import conversations
from runtime.channels.history import SUMMARY_REQUEST, Past, visible
from runtime.channels.turn_keys import TURNS_QUEUE, load_turn, turn_key
from runtime.processor.work import Work
from runtime.services import Services
from workers.changes import Change, ConflictError, enqueue
from workers.claim import Claim, Interrupted

log = structlog.get_logger()

_MATERIAL_CHARACTERS = 32_000


def queueing(origin: Origin) -> Change:
    """One at a time for each conversation, so that the next finds the work done."""
    turn, line = origin.request_id, conversations.key("summaries", origin.conversation)
    return enqueue(
        f"summary:{turn}", "summary", [turn], pool="turns", queue=TURNS_QUEUE, owner=turn_key(turn), line=line
    )


async def summarise(services: Services, claim: Claim) -> None:
    changes: list[Change] = []
    try:
        if not claim.set_aside:
            changes = await claim.interruptibly(partial(_condensing, services, claim), services.settings.turn_timeout)
    except Interrupted as interruption:
        if interruption.reason in ("fenced", "shutdown"):
            raise
    except IntentError as error:  # the oldest exchanges then simply drop out of view
        log.warning("conversation not summarised", error=str(error))
    with suppress(ConflictError):
        return await claim.finish(changes)
    return await claim.finish([])


async def _condensing(services: Services, claim: Claim) -> list[Change]:
    origin, at = await load_turn(services.store, claim.ids[0])
    work = Work.of_claim(services, claim, origin.model_copy(update={"request": ""}), at)
    history = services.conversations.history
    past = Past(*(work.recall("past") or await history.read(origin.conversation)))
    if not past.is_long:
        return []
    work.note("past", past)
    older = [
        Exchange.model_validate_json(each) for each in visible([*filter(None, [past.summary]), *past.older], origin)
    ]
    share = _MATERIAL_CHARACTERS // (2 * len(older) or 1)
    material = [{"user": clip(each.request, share), "assistant": clip(each.reply, share)} for each in older]
    text = await Agent(work, inputs={"conversation": material}).run(historian.name, "Write the notes.")
    summary = Exchange(
        request=SUMMARY_REQUEST,
        reply=clip(text, LONGEST_SUMMARY),
        outside=any(each.outside for each in older),
        personal=any(each.personal for each in older),
    )
    return history.condensing(origin.conversation, past, summary)
