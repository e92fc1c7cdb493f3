"""A mailbox over IMAP. Folders are opened read-only, and only the parts that are needed are fetched."""

import asyncio
import re
from collections.abc import AsyncGenerator, Iterator
from datetime import timedelta
from typing import Any

from intents.errors import PermanentError
from intents.wording import one_line, suggest
from runtime.connectors.mail.decoding import bytes_of
from runtime.connectors.mail.imap_answers import heading_in, section_in, structure_in
from runtime.connectors.mail.imap_session import RefusedError, Session
from runtime.connectors.mail.mailbox import HEADERS, GoneError, Heading
from runtime.connectors.mail.narrowing import Narrowing, Words
from runtime.connectors.mail.parts import Part

_HEADING = ["FLAGS", "INTERNALDATE", f"BODY.PEEK[HEADER.FIELDS ({' '.join(HEADERS)})]<0.65536>"]
_AT_ONCE = 200
_SEARCHED_AT_ONCE = 80_000
"""What a search finds comes as one line, and the library takes none over 1 MB."""
_MARGIN = timedelta(days=2)
"""A server compares whole days, in a zone of its own."""
_KEY = re.compile(r"([^\x00-\x1f]+)/(\d{1,20})/(\d{1,10})")


class ImapMailbox:
    """A key is FOLDER/UIDVALIDITY/UID. The number in the middle changes if the server numbers the folder anew."""

    window = 1000

    def __init__(self, session: Session) -> None:
        self._do, self._client = session.do, session.client
        self._folder, self._validity, self._count = "", "", 0

    async def keys(self, folder: str, narrowing: Narrowing, most: int) -> list[str]:
        await self._open(await self._folder_called(folder))
        found: set[int] = set()
        for stretch in _stretches(self._count):
            for words in narrowing.any_of or [()]:
                found.update(await self._search(stretch, narrowing, words))
            if len(found) >= most:
                break
        return [f"{self._folder}/{self._validity}/{uid}" for uid in sorted(found, reverse=True)[:most]]

    async def headings(self, keys: list[str], all_wanted: bool) -> AsyncGenerator[Heading]:
        found: list[Heading] = []
        for start in range(0, len(keys), _AT_ONCE):
            batch = {await self._uid(key): key for key in keys[start : start + _AT_ONCE]}
            found += await self._do(self._headings, batch)
        for heading in sorted(found, key=lambda each: each.date, reverse=True):
            await asyncio.sleep(0)  # a long run of mails that do not fit would otherwise hold the loop
            yield heading

    def _headings(self, keys: dict[int, str]) -> list[Heading]:
        return [heading_in(keys[uid], answer) for uid, answer in self._client.fetch(list(keys), _HEADING).items()]

    async def structure(self, key: str) -> Part:
        if not (structure := (await self._fetch(key, "BODYSTRUCTURE")).get(b"BODYSTRUCTURE")):
            raise GoneError
        return structure_in(structure)

    async def data(self, key: str, part: Part, most: int) -> bytes:
        encoded = most * {"base64": 2, "quoted-printable": 4}.get(part.transfer_encoding, 1) + 1
        answer = await self._fetch(key, f"BODY.PEEK[{part.section}]<0.{encoded}>")
        return await asyncio.to_thread(bytes_of, section_in(answer), part.transfer_encoding)

    async def _search(self, stretch: list[str], narrowing: Narrowing, words: Words) -> list[int]:
        criteria: list[Any] = [*stretch, "UNDELETED"]
        if narrowing.is_unread is not None:
            criteria.append("UNSEEN" if narrowing.is_unread else "SEEN")
        if narrowing.since:
            criteria += ["SINCE", (narrowing.since - _MARGIN).date()]
        if narrowing.until:
            day = (narrowing.until + _MARGIN).date()
            criteria += ["OR", "BEFORE", day, "SENTBEFORE", day]
        criteria += [each for field, word in words for each in (field.upper(), word)]
        charset = None if all(word.isascii() for _, word in words) else "UTF-8"
        return list(await self._do(self._client.search, criteria, charset))

    async def _folder_called(self, wanted: str) -> str:
        """By its name, by the last part of its path, or by its use, such as "sent"."""
        if (folded := wanted.strip().casefold()) == "inbox":
            return "INBOX"
        folders = {
            name: [name.casefold(), name.rpartition((separator or b"/").decode())[2].casefold()]
            + [flag.decode().lower().lstrip("\\") for flag in flags]
            for flags, separator, name in await self._do(self._client.list_folders)
            if b"\\Noselect" not in flags
        }
        fitting = [name for name, known_as in folders.items() if folded in known_as]
        if not fitting:
            raise PermanentError(f"There is no mail folder '{one_line(wanted)}'.{suggest(wanted, folders)}")
        return str(min(fitting, key=lambda name: (name != wanted, folders[name].index(folded))))

    async def _open(self, folder: str) -> None:
        if folder != self._folder:
            opened = await self._do(self._client.select_folder, folder, True)
            self._folder, self._validity = folder, str(opened.get(b"UIDVALIDITY", 0))
            self._count = opened.get(b"EXISTS", 0)

    async def _uid(self, key: str) -> int:
        if not (found := _KEY.fullmatch(key)):
            raise GoneError
        try:
            await self._open(found[1])
        except RefusedError:
            raise GoneError from None
        if found[2] != self._validity:
            raise GoneError
        return int(found[3])

    async def _fetch(self, key: str, item: str) -> dict[bytes, Any]:
        uid = await self._uid(key)
        if not (answer := (await self._do(self._client.fetch, [uid], [item])).get(uid)):
            raise GoneError
        return dict(answer)


def _stretches(count: int) -> Iterator[list[str]]:
    """Criteria that divide a large folder by position, from its newest mails to its oldest."""
    if count <= _SEARCHED_AT_ONCE:
        yield []
        return
    for last in range(count, 0, -_SEARCHED_AT_ONCE):
        yield [f"{max(last - _SEARCHED_AT_ONCE + 1, 1)}:{'*' if last == count else last}"]
