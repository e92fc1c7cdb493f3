"""A mailbox over Gmail's API, within its quota."""

import asyncio
import re
from collections.abc import AsyncGenerator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import quote, urlsplit

from intents.errors import NotSentError, PermanentError
from intents.wording import one_line, suggest
from runtime.connections.api import Api, Media, RefusedError
from runtime.connections.connection import Connection
from runtime.connections.pacing import Rate, pace
from runtime.connections.patience import patiently
from runtime.connectors.mail.composing import Letter
from runtime.connectors.mail.gmail_answers import Body, Labels, Message, Named, Page, Profile
from runtime.connectors.mail.mailbox import HEADERS, GoneError, Heading, TooLargeError
from runtime.connectors.mail.narrowing import Narrowing
from runtime.connectors.mail.parts import Part
from runtime.fetching.answers import MOST_BYTES, Shape

SCOPES = [f"https://www.googleapis.com/auth/gmail.{each}" for each in ("readonly", "send")]

# Google allows a user 6,000 units a minute. A slot is 20 units, which covers most requests.
_RATE = Rate(300, 60)
_WHOLE_MAIL_SLOTS = 3
_SENDING_SLOTS = 5
_PAGE = 500
_MOST_PART_BYTES = MOST_BYTES * 7 // 10
"""A part comes whole, in base64, within one answer."""
_OVER_QUOTA = re.compile(r"rate ?limit|quota", re.IGNORECASE)
_EVERYTHING = ("all", "all mail")
_LABEL_IDS = {"inbox": "INBOX", "drafts": "DRAFT", "junk": "SPAM"}


class Gmail:
    window = 100

    def __init__(self, connection: Connection[Any]) -> None:
        self._connection = connection
        self._api = Api(connection, connection.settings.gmail_url, _RATE)
        self._last: Message | None = None

    async def address(self) -> str:
        return (await self._get("profile", Profile)).email_address

    async def send(self, letter: Letter) -> None:
        """As an upload, since the ordinary address refuses a mail of a few MB."""
        url = urlsplit(self._api.url)
        uploads = replace(self._api, url=url._replace(path=f"/upload{url.path}").geturl())
        mail = Media("message/rfc822", letter.data)
        await self._call(uploads, "messages/send", Named, _SENDING_SLOTS, {"uploadType": "media"}, mail)

    async def keys(self, folder: str, narrowing: Narrowing, most: int) -> list[str]:
        query: dict[str, Any] = {"q": search_text(narrowing), "maxResults": min(most, _PAGE)}
        if label := await self._label_called(folder):
            query |= {"labelIds": label, "includeSpamTrash": label in ("SPAM", "TRASH")}
        found: dict[str, None] = {}
        while True:
            page = await self._get("messages", Page, query=query)
            found |= dict.fromkeys(each.id for each in page.messages)  # new mail shifts the pages
            if len(found) >= most or page.next_page_token in ("", query.get("pageToken")):
                return list(found)[:most]
            query["pageToken"] = page.next_page_token

    async def headings(self, keys: list[str], all_wanted: bool) -> AsyncGenerator[Heading]:
        for key in keys:
            try:
                message = await (self._whole(key) if all_wanted else self._message(key, "metadata"))
            except GoneError:
                continue
            date = datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=message.internal_date)
            yield Heading(key, message.payload.by_name, date, is_unread="UNREAD" in message.label_ids)

    async def structure(self, key: str) -> Part:
        return (await self._whole(key)).payload.structure()

    async def data(self, key: str, part: Part, most: int) -> bytes:
        body = next(each.body for each in (await self._whole(key)).payload.walk() if each.part_id == part.section)
        if body.size > _MOST_PART_BYTES:
            raise TooLargeError(part, _MOST_PART_BYTES)
        if body.attachment_id:
            body = await self._get(f"messages/{key}/attachments/{quote(body.attachment_id, safe='')}", Body)
        return await asyncio.to_thread(body.decoded)

    async def _whole(self, key: str) -> Message:
        """With its text, and with ids in place of its files."""
        if self._last is None or self._last.id != key:
            self._last = await self._message(key, "full")
        return self._last

    async def _message(self, key: str, form: str) -> Message:
        if not key.isalnum():
            raise GoneError
        slots, query = (_WHOLE_MAIL_SLOTS, {}) if form == "full" else (1, {"metadataHeaders": HEADERS})
        try:
            return await self._get(f"messages/{key}", Message, slots, query={"format": form, **query})
        except RefusedError as error:
            raise (GoneError() if error.status == 404 else error) from None

    async def _label_called(self, wanted: str) -> str:
        folded = wanted.strip().casefold()
        if folded in (*_EVERYTHING, *_LABEL_IDS):
            return _LABEL_IDS.get(folded, "")
        labels = (await self._get("labels", Labels)).labels
        if found := [each.id for each in labels if each.name.casefold() == folded]:
            return found[0]
        raise PermanentError(f"Gmail has no label '{one_line(wanted)}'.{suggest(wanted, [x.name for x in labels])}")

    async def _get(self, path: str, shape: type[Shape], slots: int = 1, query: Any = None) -> Shape:
        """A search is hundreds of requests, and would otherwise start again when one of them fails."""
        return await patiently(lambda: self._call(self._api, path, shape, slots, query))

    async def _call(
        self, api: Api, path: str, shape: type[Shape], slots: int, query: Any, body: Media | None = None
    ) -> Shape:
        for _ in range(slots - 1):  # the call itself takes one
            await pace(self._connection.services.store, self._connection.record.id, _RATE, "Gmail")
        method = "POST" if body else "GET"
        try:
            return await api.call(method, f"users/me/{path}", shape, query=query, body=body, writes=bool(body))
        except RefusedError as error:
            if error.status == 403 and _OVER_QUOTA.search(error.reason):
                raise NotSentError(str(error), _RATE.seconds) from None
            raise


def search_text(narrowing: Narrowing) -> str:
    terms = [] if narrowing.is_unread is None else ["is:unread" if narrowing.is_unread else "-is:unread"]
    if narrowing.since:  # as seconds: a day would be California's
        terms.append(f"after:{int(narrowing.since.timestamp()) - 1}")
    if narrowing.until:
        terms.append(f"before:{int(narrowing.until.timestamp()) + 1}")
    choices = [
        " ".join(f'"{word}"' if field == "body" else f'{field}:"{word}"' for field, word in words)
        for words in narrowing.any_of
    ]
    if len(choices) > 1:
        choices = ["(" + " OR ".join(f"({each})" for each in choices) + ")"]
    return " ".join(terms + choices)
