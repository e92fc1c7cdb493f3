"""Slack's messages and button presses as `Incoming`.

A message comes as `message`, as `app_mention` and from the history. Only the fields that all three have are read.
"""

import asyncio
import re
from datetime import UTC, datetime

from runtime.channels.interface import Earlier, Incoming, Place, Upload
from runtime.channels.platforms.slack.api import Json
from runtime.channels.platforms.slack.files import Files
from runtime.channels.platforms.slack.people import People
from runtime.channels.platforms.slack.tables import tables_in
from runtime.channels.slack_dialect.references import as_typed
from runtime.channels.uploads import text_upload

_SAID = (None, "file_share", "thread_broadcast", "me_message", "bot_message")
_PERSON = re.compile(r"<@(\w+)>")
_MOST_LOOKUPS = 20


class Reader:
    def __init__(self, me: str, people: People, files: Files) -> None:
        self._me = me
        self._mention = re.compile(rf"<@{re.escape(me)}(?:\|[^<>]*)?>(?:[:,](?!\S))? ?")
        self._people = people
        self._files = files

    async def envelope(self, payload: Json) -> Incoming | None:
        if payload.get("type") == "block_actions":
            return await self._press(payload)
        event = payload.get("event", {})
        if event.get("type") in ("message", "app_mention") and "edited" not in event:  # an edit mentions the bot anew
            return await self.message(event["channel"], event)
        return None

    async def message(self, chat: str, message: Json) -> Incoming | None:
        sender, ts, text = message.get("user"), message["ts"], message.get("text") or ""
        if message.get("subtype") not in _SAID or not sender or sender == self._me:
            return None
        thread = thread_of(message) or ("" if _is_direct(chat) else ts)
        return Incoming(
            id=f"{chat}:{ts}",
            place=Place(chat, thread),
            sender=sender,
            sender_name=await self._people.name(sender),
            text=await self._as_typed(self._mention.sub("", text)),
            at=datetime.fromtimestamp(float(ts), UTC),
            direct=_is_direct(chat),
            addressed=bool(self._mention.search(text)) or message.get("parent_user_id") == self._me,
            in_thread=bool(thread),
            from_bot=bool(message.get("bot_id")) or sender == "USLACKBOT",
            uploads=await self._uploads(message),
        )

    async def earlier(self, message: Json) -> Earlier:
        name = await self._people.name(message["user"]) if message.get("user") else message.get("username", "")
        files = [f"[file: {each['name']}]" for each in message.get("files") or () if each.get("name")]
        # Alerts from other apps often have all their words in attachments.
        text = message.get("text") or "\n".join(each.get("fallback", "") for each in message.get("attachments") or ())
        words = " ".join([await self._as_typed(text), *files])
        return Earlier(name, "\n".join([words, *tables_in(message)]).strip())

    async def _uploads(self, message: Json) -> list[Upload]:
        """A forwarded message is somebody else's words, so it comes as a file and not as part of the request."""
        forwarded = [each for each in message.get("attachments") or () if each.get("is_share")]
        files = [file for each in (message, *forwarded) for file in each.get("files") or ()]
        uploads = [await self._files.upload(each) for each in files if each.get("mode") != "tombstone"]
        for each in forwarded:
            if text := await self._as_typed(each.get("text") or ""):
                uploads.append(text_upload("forwarded.txt", f"{each.get('author_name') or 'Someone'}: {text}"))
        return uploads + [text_upload("table.csv", each, "text/csv") for each in tables_in(message)]

    async def _press(self, payload: Json) -> Incoming | None:
        action, chat = payload["actions"][0], payload["container"].get("channel_id")
        if not chat or "value" not in action:
            return None
        sender, thread = payload["user"]["id"], thread_of(payload.get("message", {}))
        return Incoming(
            id=f"{chat}:{action['action_ts']}:{sender}",
            place=Place(chat, thread),
            sender=sender,
            sender_name=await self._people.name(sender),
            text=action["value"],
            at=datetime.fromtimestamp(float(action["action_ts"]), UTC),
            direct=_is_direct(chat),
            addressed=True,
            in_thread=bool(thread),
        )

    async def _as_typed(self, text: str) -> str:
        users = list(dict.fromkeys(_PERSON.findall(text)))[:_MOST_LOOKUPS]
        names = dict(zip(users, await asyncio.gather(*map(self._people.name, users)), strict=True))
        return as_typed(text, names)


def _is_direct(chat: str) -> bool:
    """A direct message with several people has a channel's id."""
    return chat.startswith("D")


def thread_of(message: Json) -> str:
    """Once a message has replies, it names itself as its thread."""
    thread: str = message.get("thread_ts", "")
    return "" if thread == message.get("ts") else thread
