"""Takes a file apart into text, and pictures that only a model can read. Runs in a parser's process."""

import csv
import email.policy
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from email.message import EmailMessage
from io import StringIO
from typing import TYPE_CHECKING, NamedTuple, cast

from intents.errors import PermanentError
from intents.tables import decoded
from intents.wording import count, one_line
from runtime.fetching import kinds
from runtime.fetching.html_text import visible_text
from runtime.fetching.workbooks import NoWorkbookError, Workbook

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_CHARACTERS = 2_000_000
MOST_PICTURES = 20

_MAILS_DEEP = 5
_OWN_CHARSET = re.compile(rb"""<meta[^>]{0,200}?charset=["']?([\w-]+)""", re.IGNORECASE)
_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_KINDS_READ = "I read text, PDFs, images, workbooks, web pages and mails"


class Picture(NamedTuple):
    place: str
    """Such as "page 2 of scan.pdf"."""
    jpeg: bytes
    text: str = ""
    """The little that is known to be on it."""


@dataclass
class Document:
    parts: list[str | Picture] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)


def take_apart(data: bytes, name: str, media_type: str, encoding: str | None = None) -> Document:
    reader = _Reader()
    try:
        reader.file(data, name, media_type, (), encoding)
    except _FullError:
        reader.found.unread.append(f"only its first {MOST_CHARACTERS:,} characters were read")
    if reader.passed_over:
        more = count(reader.passed_over, "more scanned page")
        reader.found.unread.append(f"a model reads {MOST_PICTURES} pictures of a file, which leaves {more} unread")
    return reader.found


def longest_side(image: bytes) -> int:
    """In pixels. Raises if the image is damaged."""
    from runtime.fetching import pictures

    return max(next(pictures.pages_of(image)).size)


class _FullError(Exception):
    pass


class _Reader:
    """`within` names the attachments that lead to a file, innermost first."""

    def __init__(self) -> None:
        self.found = Document()
        self.passed_over = 0
        self._characters_left = MOST_CHARACTERS
        self._pictures_left = MOST_PICTURES

    def file(self, data: bytes, name: str, media_type: str, within: tuple[str, ...], encoding: str | None) -> None:
        kind = kinds.kind_of(data, name, media_type)
        labels = EmailMessage()
        labels["Content-Type"] = one_line(media_type, 200)
        charset = labels.get_content_charset()
        if kind == kinds.PDF:
            self._pdf(data, within)
        elif kind.startswith("image/"):
            self._image(data, within)
        elif kind == kinds.OFFICE:
            self._workbook(data, within)
        elif kind == kinds.MAIL:
            self._mail(email.message_from_bytes(data, policy=email.policy.default), within)
        elif kind == kinds.HTML:
            own = found[1].decode() if (found := _OWN_CHARSET.search(data[:4096])) else None
            self._text(visible_text(decoded(data, charset or own or encoding or "utf-8")))
        else:
            self._plain(data, encoding or charset or "utf-8")

    def _plain(self, data: bytes, encoding: str) -> None:
        if b"\0" in data and not encoding.lower().replace("_", "-").startswith(("utf-16", "utf-32")):
            raise PermanentError(f"{_KINDS_READ}, and it is none of these, or it is text in UTF-16")
        self._text(decoded(data, encoding).removeprefix("\ufeff"))

    def _pdf(self, data: bytes, within: tuple[str, ...]) -> None:
        from runtime.fetching import pdfs

        for number, page in enumerate(pdfs.pages_of(data), 1):
            if page.draw:
                self._picture(page.draw, (f"page {number}", *within), page.text)
            else:
                self._text(page.text)

    def _image(self, data: bytes, within: tuple[str, ...]) -> None:
        from runtime.fetching import pictures

        for number, page in enumerate(pictures.pages_of(data), 1):
            self._picture(page.copy, within if number == 1 else (f"page {number}", *within))

    def _workbook(self, data: bytes, within: tuple[str, ...]) -> None:
        try:
            book = Workbook(data)
        except NoWorkbookError:
            raise PermanentError(f"{_KINDS_READ}, and it is none of these, or it is damaged") from None
        for name in book.names:
            if name in book.hidden:
                self.found.unread.append(" of ".join((f"the hidden sheet '{name}'", *within)) + " was not read")
            elif rows := [row for row in book.cells(name) if any(row)]:
                text = StringIO()
                csv.writer(text, lineterminator="\n").writerows(rows)
                self._text(f"Sheet: {name}\n{text.getvalue()}".rstrip())

    def _mail(self, mail: EmailMessage, within: tuple[str, ...]) -> None:
        if len(within) >= _MAILS_DEEP:
            raise PermanentError(f"mails inside mails are read {_MAILS_DEEP} deep")
        self._text("\n".join(f"{name}: {mail[name]}" for name in _HEADERS if name in mail))
        self._mail_part(mail, within)

    def _mail_part(self, part: EmailMessage, within: tuple[str, ...]) -> None:
        kind = part.get_content_type()
        if part.get_content_maintype() == "multipart" and part.is_multipart():
            inner = list(part.iter_parts())
            # Alternatives say the same, and the last is the fullest: it may hold the attachments too.
            for each in inner[-1:] if kind == "multipart/alternative" else inner:
                self._mail_part(cast(EmailMessage, each), within)
            return
        name = one_line(part.get_filename() or "")
        inside = (name or f"a part of type {kind}", *within)
        self._text(f"Attachment: {name}" if name else "")
        try:
            if part.is_multipart():
                self._mail(cast(EmailMessage, part.get_payload(0)), inside)
            else:
                data = cast(bytes, part.get_payload(decode=True))
                self.file(data, name, part.get("Content-Type", ""), inside, None)
        except PermanentError as error:
            self.found.unread.append(f"I could not read {' of '.join(inside)}: {str(error).rstrip('.')}")

    def _text(self, text: str) -> None:
        if text:
            self.found.parts.append(text[: self._characters_left].encode(errors="replace").decode())
            self._characters_left -= len(text)
        if self._characters_left < 0:
            raise _FullError

    def _picture(self, draw: Callable[[], "Image"], place: tuple[str, ...], text: str = "") -> None:
        from runtime.fetching import pictures

        if self._pictures_left:
            self._pictures_left -= 1
            self.found.parts.append(Picture(" of ".join(place) or "the image", pictures.as_jpeg(draw()), text))
        else:
            self.passed_over += 1
            self._text(text)
