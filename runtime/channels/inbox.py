"""Takes a message in. Once `accept` returns, the message is stored and will be answered."""

import asyncio
import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from pydantic import BaseModel
from pydantic_core import from_json

from intents import limits
from intents.chat import Attachment
from intents.errors import PermanentError
from intents.origin import Origin
from runtime.agent.routing import skips_the_line
from runtime.channels import conversations, users
from runtime.channels.turn_keys import queueing, turn_key
from runtime.ids import short_id
from runtime.processor.questions import waiting_questions
from runtime.services import Services
from workers.blobs import Blobs
from workers.changes import Change, ConflictError, expect_field, set_fields, stamp, submit
from workers.store import Store

NO_TEXT = "(see the attachment)"


class Answered(BaseModel):
    reply: str
    runs: list[str]


class TooLargeError(PermanentError):
    pass


def check_message(text: str) -> None:
    if len(text.encode()) > limits.MESSAGE_BYTES:
        raise TooLargeError(f"A message may be at most {limits.MESSAGE_BYTES // limits.MB} MB.")
    if not text.strip():
        raise PermanentError("The message is empty.")


class Arrival(NamedTuple):
    """What a chat platform knows of a message."""

    user: str
    aliases: tuple[str, ...]
    name: str
    direct: bool
    attachments: Sequence[Attachment]
    changes: Sequence[Change]


def turn_id(channel: str, conversation: str, sender: str | None, message: str) -> str:
    return short_id(channel, conversation, users.user_id(channel, sender), message, length=20)


async def accept(
    services: Services,
    text: str,
    *,
    channel: str,
    sender: str | None = None,
    conversation: str | None = None,
    message_id: str | None = None,
    arrival: Arrival | None = None,
    signing: Callable[[Origin], Origin] | None = None,
) -> Origin:
    """A message with the id of an earlier one, from the same sender in the same place, is that turn."""
    check_message(text)
    store, user = services.store, arrival.user if arrival else users.user_id(channel, sender)
    conversation = conversation or users.own_conversation(user)
    turn = turn_id(channel, conversation, sender, message_id or secrets.token_hex(16))
    private, zone, questions = await asyncio.gather(
        conversations.is_private(store, conversation, user),
        users.zone_of(store, user),
        waiting_questions(store, conversation, user),
    )
    origin = Origin(
        user=user,
        name=(arrival and arrival.name) or sender or "",
        account=f"{channel}:{sender}" if arrival else "",
        aliases=arrival.aliases if arrival else (),
        conversation=conversation,
        private=arrival.direct if arrival else private,
        zone=zone or services.settings.timezone,
        request_id=turn,
        request=text,
        has_files=bool(arrival and arrival.attachments),
        home=services.home_id,
    )
    origin = signing(origin) if signing else origin
    urgent = skips_the_line(text, questions, services.loader.library)
    key = turn_key(turn)
    files = await asyncio.to_thread(_attaching, store, key, arrival.attachments) if arrival and origin.has_files else []
    with suppress(ConflictError):
        await submit(
            store,
            [
                expect_field(key, "at", None),
                set_fields(key, {"origin": origin.model_dump_json(), "user": user}),
                stamp(key, "at"),
                *files,
                users.admitting(user, channel, sender),
                *(arrival.changes if arrival else ()),
                *services.conversations.joining(conversation, channel, user, arrival and arrival.direct),
                *services.conversations.hearing(origin),
                queueing(turn, None if urgent else conversation),
            ],
        )
    return origin


def _attaching(store: Store, key: str, attachments: Sequence[Attachment]) -> list[Change]:
    blobs = Blobs(store, key)
    return [set_fields(key, {"attachments": blobs.pack(blobs.plain(attachments))}), *blobs.saving()]


async def sender_of(store: Store, turn: str) -> str | None:
    user: str | None = None if ":" in turn else await store.read("HGET", turn_key(turn), "user")
    return user


async def answer_to(store: Store, turn: str) -> Answered | None:
    reply, runs = await store.read("HMGET", turn_key(turn), "reply", "runs")
    return None if reply is None else Answered(reply=reply, runs=from_json(runs))
