"""What has been said in each conversation.

The log is the record that people see, and the outbox too: a channel delivers by reading on from the
last entry it has shown. `history` is what models see.
"""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Literal, Protocol

from pydantic import BaseModel
from pydantic_core import from_json, to_json

from intents.origin import Origin
from roles.context import Exchange
from runtime.channels.history import History
from runtime.channels.places import channel_of, chat_of, outbox_key
from runtime.guards.secrecy import without_passes
from runtime.settings import Settings
from workers.changes import Change, command, signal
from workers.store import Store, pairs

_OTHERS = "others"
"""Stands among the members for those of a group who have not spoken."""


class Message(BaseModel):
    id: str
    sender: Literal["user", "agent"]
    text: str
    at: datetime
    user: str
    """Who wrote it, or whom it is for."""
    turn: str | None = None
    """The turn that it started or answers."""
    outside: bool = False
    question: str | None = None
    """The id of the question that it asks, if that has choices."""
    choices: tuple[str, ...] = ()
    file: str | None = None
    """The id of the file that it stands for."""


class Choosable(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def choices(self) -> tuple[str, ...]: ...


def key(part: Literal["info", "members", "log", "sent", "line", "summaries", "runs"], conversation: str) -> str:
    return f"intentd:chat:{part}:{conversation}"


async def is_private(store: Store, conversation: str, user: str) -> bool:
    """Whether nobody but this user is in the conversation. Whoever joins a chat can read its threads too."""
    is_alone = set(await store.read("SRANDMEMBER", key("members", conversation), 2)) <= {user}
    return is_alone and ((chat := chat_of(conversation)) == conversation or await is_direct(store, chat))


async def has_member(store: Store, conversation: str, user: str) -> bool:
    return bool(await store.read("SISMEMBER", key("members", conversation), user))


async def is_direct(store: Store, conversation: str) -> bool:
    """Whether its platform last said that only one person and the bot are in it."""
    return not await has_member(store, conversation, _OTHERS)


def as_served(text: str, conversation: str, is_theirs: bool) -> str:
    """Over HTTP. A sign-in link is for its user and the owner, and one that a platform has delivered is for nobody."""
    return text if channel_of(conversation) is None and is_theirs else without_passes(text)


def opening_up(conversation: str) -> Change:
    return command("SADD", key("members", conversation), _OTHERS)


class Conversations:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self.history = History(store, settings.history_ms)

    def joining(self, conversation: str, channel: str, user: str, direct: bool | None = None) -> list[Change]:
        """A platform knows whether a chat is `direct`. Otherwise that follows from who has spoken."""
        return [
            *([command("DEL", key("members", conversation))] if direct else []),
            *([opening_up(conversation)] if direct is False else []),
            command("HSETNX", key("info", conversation), "channel", channel),
            command("SADD", key("members", conversation), user),
            *(command("PEXPIRE", key(part, conversation), self._settings.history_ms) for part in ("info", "members")),
        ]

    def hearing(self, origin: Origin) -> list[Change]:
        return self._logging(origin, "sender", "user", "text", origin.request, "turn", origin.request_id)

    def saying(
        self,
        origin: Origin,
        exchange: Exchange,
        turn: str = "",
        *,
        off_record: bool = False,
        asks: Choosable | None = None,
        file: str | None = None,
    ) -> list[Change]:
        fields = ["sender", "agent", "text", exchange.reply, "turn", turn, "outside", str(int(exchange.outside))]
        if asks is not None and asks.choices:
            fields += ["question", asks.id, "choices", to_json(asks.choices).decode()]
        if file is not None:
            fields += ["file", file]
        return [*self._logging(origin, *fields), *(() if off_record else self.history.adding(origin, exchange))]

    async def messages(self, conversation: str, after: str | None = None, last: int | None = None) -> list[Message]:
        """Oldest first: those after the given id, and of those only the `last` few."""
        start, count = f"({after}" if after else "-", ("COUNT", last) if last else ()
        entries = await self._store.read("XREVRANGE", key("log", conversation), "+", start, *count)
        return [_message(entry, pairs(fields)) for entry, fields in reversed(entries)]

    async def served(
        self, conversation: str, may_see: Callable[[str], bool], after: str | None, last: int | None = None
    ) -> list[Message]:
        found = await self.messages(conversation, after, last)
        for message in found:
            message.text = as_served(message.text, conversation, may_see(message.user))
        return found

    def _logging(self, origin: Origin, *fields: str) -> list[Change]:
        log, settings = key("log", origin.conversation), self._settings
        return [
            command("XADD", log, "MAXLEN", "~", settings.history_messages, "*", "user", origin.user, *fields),
            command("PEXPIRE", log, settings.history_ms),
            signal("daemons", f"chat:{origin.conversation}"),
            *_for_its_channel(origin.conversation),
        ]


def _for_its_channel(conversation: str) -> list[Change]:
    if (channel := channel_of(conversation)) is None:
        return []
    return [
        command("HINCRBY", outbox_key(channel), conversation, 1),
        signal("daemons", f"outbox:{channel}", conversation),
    ]


def _message(entry: str, fields: dict[str, str]) -> Message:
    at = datetime.fromtimestamp(int(entry.partition("-")[0]) / 1000, UTC)
    return Message.model_validate(
        {
            **fields,
            "choices": from_json(fields.get("choices", "[]")),
            "id": entry,
            "at": at,
            "turn": fields.get("turn") or None,
        }
    )
