"""Decides whether a chat message is for intentd and from someone who may use it, and then stores it as a turn."""

import asyncio
import re
from collections import deque
from contextlib import suppress
from typing import Any

import structlog

from intents.errors import PermanentError
from intents.origin import Origin
from intents.wording import one_line
from roles.context import Exchange
from runtime.channels import access, conversations, first_contact, inbox, users
from runtime.channels.bare_commands import with_slash
from runtime.channels.interface import Channel, ChannelOptions, Incoming
from runtime.channels.places import chat_of, conversation_at
from runtime.channels.uploads import download
from runtime.processor.questions import Question, waiting_questions
from runtime.processor.reply import unmarked
from runtime.services import Services
from workers.changes import Change, ConflictError, command, submit

log = structlog.get_logger()

_LINK = re.compile(r"/link (\w{10})", re.IGNORECASE)
_RECENT_PLACES = 1000
_PASSED_OVER_KEPT = 10_000


def recent_key(channel: str) -> str:
    return f"intentd:channel:{channel}:places"


def _passed_key(channel: str) -> str:
    return f"intentd:channel:{channel}:passed-over"


class Receiver:
    def __init__(self, services: Services, name: str, options: ChannelOptions) -> None:
        self._services = services
        self._store = services.store
        self._name = name
        self._options = options
        self._sent: dict[str, deque[float]] = {}
        self._warned: set[str] = set()

    async def receive(self, channel: Channel[Any], message: Incoming) -> None:
        """A message is judged once. By a second time its sender might be let in, or the bot called into its thread."""
        store, conversation = self._store, conversation_at(self._name, message.place)
        turn, passed_over = inbox.turn_id(self._name, conversation, message.sender, message.id), _passed_key(self._name)
        is_taken, passed_at, now = await asyncio.gather(
            inbox.sender_of(store, turn), store.read("ZSCORE", passed_over, turn), store.now()
        )
        # A repeat of a message whose turn has expired could not be told from a new one.
        is_old = now - message.at.timestamp() * 1000 > max(self._services.settings.retention_ms, 60_000)
        if is_taken or passed_at or is_old:
            return
        if not message.direct:
            await self._note_company(chat_of(conversation))
        is_barred = self._options.only_listed_rooms and not (
            message.direct or message.place.chat in self._options.rooms
        )
        if not (message.from_bot or is_barred or await self._take(channel, message, conversation, now)):
            await submit(store, _among_latest(passed_over, turn, now, _PASSED_OVER_KEPT))

    async def _note_company(self, chat: str) -> None:
        """Somebody may have been added to a direct chat, which matters even if the message is not answered."""
        store = self._store
        if await store.read("EXISTS", conversations.key("info", chat)) and await conversations.is_direct(store, chat):
            await submit(store, [conversations.opening_up(chat)])

    async def _take(self, channel: Channel[Any], message: Incoming, conversation: str, now: int) -> bool:
        """Whether it has become a turn."""
        store = self._store
        user, is_begun = await asyncio.gather(
            access.user_of(
                store, self._name, self._options, message.sender, None if message.direct else message.place.chat
            ),
            store.read("EXISTS", conversations.key("info", conversation)),
        )
        asked = [each.value for each in await waiting_questions(store, conversation, user)] if user else []
        text, is_to_the_bot = _storable(message.text.strip()), message.direct or message.addressed
        is_followed = message.in_thread and bool(is_begun)
        is_choice = any(_chooses(each, text, is_to_the_bot or is_followed) for each in asked)
        text = text if is_choice else await with_slash(store, text, {each.id for each in asked})
        if is_to_the_bot:
            user = user or await self._linking_or_turned_away(message, text, conversation)
        elif not (is_choice or is_followed):
            return False
        if user is None or (text.lower() != "/stop" and await self._is_too_fast(message, user, conversation)):
            return False
        try:
            await self._accept(channel, message, text, user, conversation, bool(is_begun), now)
        except PermanentError as error:
            await submit(store, self._telling(user, conversation, str(error)))
            return False
        return True

    async def _accept(
        self,
        channel: Channel[Any],
        message: Incoming,
        text: str,
        user: str,
        conversation: str,
        is_begun: bool,
        now: int,
    ) -> None:
        attachments = await download(message.uploads)
        changes = _among_latest(recent_key(self._name), conversation, now, _RECENT_PLACES)
        if message.direct and message.place.thread:
            changes += self._services.conversations.joining(chat_of(conversation), self._name, user, direct=True)
        elif message.direct:
            changes.append(users.settling(user, conversation))
        if message.in_thread and not is_begun:
            changes += await first_contact.thread_so_far(self._services, channel, message, _at(user, conversation))
        await first_contact.find_zone(self._services, channel, message, _at(user, conversation))
        aliases = await access.aliases_of(self._store, user, f"{self._name}:{message.sender}")
        arrival = inbox.Arrival(user, aliases, _name(message), message.direct, attachments, changes)
        await inbox.accept(
            self._services,
            text or (inbox.NO_TEXT if attachments else "hello"),
            channel=self._name,
            sender=message.sender,
            conversation=conversation,
            message_id=message.id,
            arrival=arrival,
        )

    async def _linking_or_turned_away(self, message: Incoming, text: str, conversation: str) -> str | None:
        """A link code vouches for a stranger, for the one turn that uses it."""
        store, stranger = self._store, users.user_id(self._name, message.sender)
        link = _LINK.fullmatch(text)
        if link and message.direct and not message.uploads and await access.maker_of_link(store, link[1]):
            return stranger
        account = f"{self._name}:{message.sender}"
        if found := await access.pairing(store, account, _name(message), conversation):
            log.info("stranger turned away", account=account)
            words = f"I do not know you yet. To let you in, my owner can run `intentd pair {found[0]}` within an hour."
            with suppress(ConflictError):
                await submit(store, [*found[1], *self._telling(stranger, conversation, words)])
        return None

    async def _is_too_fast(self, message: Incoming, user: str, conversation: str) -> bool:
        """By the messages' own times, so that a backlog is not taken for a flood."""
        most, at = self._options.messages_per_minute, message.at.timestamp()
        times = self._sent.setdefault(message.sender, deque(maxlen=most))
        if len(times) < most or abs(at - times[0]) >= 60:
            times.append(at)
            self._warned.discard(message.sender)
            return False
        if message.sender not in self._warned:
            self._warned.add(message.sender)
            words = f"I take at most {most} messages a minute, so I am skipping yours until the minute is up."
            await submit(self._store, self._telling(user, conversation, words))
        return True

    def _telling(self, user: str, conversation: str, words: str) -> list[Change]:
        return self._services.conversations.saying(
            _at(user, conversation), Exchange(reply=unmarked(words)), off_record=True
        )


def _among_latest(key: str, member: str, now: int, kept: int) -> list[Change]:
    return [command("ZADD", key, now, member), command("ZREMRANGEBYRANK", key, 0, -kept - 1)]


def _at(user: str, conversation: str) -> Origin:
    return Origin(user=user, conversation=conversation, request_id="")


def _storable(text: str) -> str:
    """Half a surrogate pair cannot be stored, and a message that fails would come again for ever."""
    return text.encode(errors="replace").decode()


def _name(message: Incoming) -> str:
    return _storable(one_line(message.sender_name, 80))


def _chooses(question: Question, text: str, is_to_the_bot: bool) -> bool:
    """An "ok" in a group may be meant for a colleague, so there only the word itself settles an approval."""
    choice = question.choice(text)
    return choice is not None and (is_to_the_bot or not question.approvers or text.lower().rstrip(".!") == choice)
