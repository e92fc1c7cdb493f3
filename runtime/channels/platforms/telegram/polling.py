"""The polling loop.

Telegram holds the position: an offset confirms every update before it, so one is only sent once those are received.
None is stored, or sent twice. Ids start anew after an idle week, and an old offset could confirm what was never seen.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import structlog
from telegram import Bot, CallbackQuery, Message, Update
from telegram.error import TelegramError

from runtime.channels import Inbox, Incoming
from runtime.channels.platforms.telegram.api import explained
from runtime.channels.platforms.telegram.reading import read_message, read_press
from runtime.channels.platforms.telegram.rich import as_plain

log = structlog.get_logger()

_KINDS = [Update.MESSAGE, Update.CALLBACK_QUERY]
_ALBUM_SECONDS = 1
_ALBUM_LOOKS = 5
_ANSWER_SECONDS = 3

Json = dict[str, Any]


class Polling:
    def __init__(self, bot: Bot, inbox: Inbox, listed_rooms: Sequence[str]) -> None:
        self._bot = bot
        self._inbox = inbox
        self._listed_rooms = listed_rooms

    async def run(self, poll_seconds: int) -> None:
        batch = await self._poll(None, 0)
        while True:
            batch = await self._with_whole_albums(batch)
            for updates in _grouped(batch):
                await self._take(updates)
            batch = await self._poll(batch[-1]["update_id"] + 1 if batch else None, poll_seconds)

    async def _poll(self, offset: int | None, seconds: int) -> list[Json]:
        """`get_updates` would fail a whole batch, at every try, over one update that the library cannot read."""
        asked = {"offset": offset, "timeout": seconds, "allowed_updates": _KINDS}
        with explained(self._bot):
            batch: list[Json] = await self._bot.do_api_request("getupdates", asked)
        self._inbox.alive()
        return batch

    async def _with_whole_albums(self, batch: list[Json]) -> list[Json]:
        """Nothing marks an album's last file, so look again until no more come."""
        known = 0
        for _ in range(_ALBUM_LOOKS):
            if known == (known := sum(_album_of(each) is not None for each in batch)):
                break
            await asyncio.sleep(_ALBUM_SECONDS)
            batch = await self._poll(None, 0)
        return batch

    async def _take(self, raw: list[Json]) -> None:
        try:
            plain = [each | {"message": as_plain(each["message"])} if "message" in each else each for each in raw]
            updates = Update.de_list(plain, self._bot)
            album, press = [each.message for each in updates if each.message], updates[0].callback_query
            message = read_press(press) if press else read_message(self._bot, album) if album else None
        except Exception as error:  # its words may quote the message
            log.error("a Telegram update cannot be read", update=raw[0]["update_id"], error=type(error).__name__)
            return
        if album:
            await self._note_migration(album[0])
        if message:
            await self._inbox.receive(await self._in_its_first_chat(message))
        if press:
            await self._answer(press)

    async def _answer(self, press: CallbackQuery) -> None:
        """It only stops the button's spinner, and Telegram refuses it for an old press."""
        with suppress(TelegramError):
            await self._bot.answer_callback_query(press.id, read_timeout=_ANSWER_SECONDS)

    async def _note_migration(self, message: Message) -> None:
        old, new = message.migrate_from_chat_id or message.chat.id, message.migrate_to_chat_id or message.chat.id
        if old != new:
            await self._inbox.keep(f"was:{new}", str(old))

    async def _in_its_first_chat(self, message: Incoming) -> Incoming:
        """A supergroup keeps the history and lists of the group that it was, unless only its new id is listed."""
        old = None if message.direct else await self._inbox.recall(f"was:{message.place.chat}")
        if old is None or (message.place.chat in self._listed_rooms and old not in self._listed_rooms):
            return message
        return replace(message, place=message.place._replace(chat=old))


def _album_of(update: Json) -> tuple[int, str] | None:
    message = update.get("message", {})
    return (message["chat"]["id"], message["media_group_id"]) if "media_group_id" in message else None


def _grouped(batch: list[Json]) -> list[list[Json]]:
    groups: dict[object, list[Json]] = {}
    for update in batch:
        groups.setdefault(_album_of(update) or update["update_id"], []).append(update)
    return list(groups.values())
