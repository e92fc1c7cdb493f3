"""What is looked up once: a new sender's time zone, and what a thread held before the bot was called into it."""

import asyncio
import re
from contextlib import suppress
from typing import Any

import structlog

from intents.errors import explain
from intents.origin import Origin
from intents.wording import clip, one_line
from roles.builtin.timezone import QUESTION as ZONE_QUESTION
from roles.context import Exchange
from runtime.channels import users
from runtime.channels.interface import Channel, Incoming
from runtime.processor.reply import unmarked
from runtime.services import Services
from runtime.zone_names import zone_name
from workers.changes import Change, command, submit

log = structlog.get_logger()

_LOOK_UP_SECONDS = 10
_EARLIER_CHARACTERS = 12_000
_ZONE_SOUGHT = "intentd:zones:asked"
_MAY_BRING_A_ZONE = re.compile(r"^\W?link\b|time ?zone", re.IGNORECASE)


async def thread_so_far(services: Services, channel: Channel[Any], message: Incoming, at: Origin) -> list[Change]:
    try:
        earlier = await asyncio.wait_for(channel.earlier(message), _LOOK_UP_SECONDS)
    except Exception as error:
        log.warning("thread not read", conversation=at.conversation, error=explain(error))
        text = "The earlier messages of this thread could not be read."
    else:
        share = max(_EARLIER_CHARACTERS // (len(earlier) or 1), 200)
        text = "\n".join(f"{one_line(each.sender_name, 80)}: {clip(each.text, share)}" for each in earlier)
    said = Exchange(request="(What was said in this thread before?)", reply=unmarked(text), outside=True)
    return services.conversations.history.adding(at, said) if text else []


async def find_zone(services: Services, channel: Channel[Any], message: Incoming, at: Origin) -> None:
    """The owner is not asked: the zone in the settings is theirs."""
    store, user = services.store, at.user
    if await users.zone_of(store, user) or await store.read("SISMEMBER", _ZONE_SOUGHT, user):
        return
    if zone := await _profile_zone(channel, message.sender):
        await submit(store, [users.moving(user, zone)])
    elif user == users.OWNER:
        await submit(store, [command("SADD", _ZONE_SOUGHT, user)])
    elif not _MAY_BRING_A_ZONE.search(message.text):
        usual = services.settings.timezone
        words = f'{ZONE_QUESTION} Until you say, for example "my time zone is Tokyo", I use {usual}.'
        asking = services.conversations.saying(at, Exchange(reply=words, user=user))
        await submit(store, [command("SADD", _ZONE_SOUGHT, user), *asking])


async def _profile_zone(channel: Channel[Any], sender: str) -> str | None:
    with suppress(Exception):  # a profile that cannot be read is one with no zone
        if found := await asyncio.wait_for(channel.zone_of(sender), _LOOK_UP_SECONDS):
            return zone_name(found)
    return None
