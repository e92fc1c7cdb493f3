"""Fetches the files of a message. One that cannot be had is named, and costs the message nothing else."""

import asyncio
import mimetypes
from collections.abc import AsyncIterable, Sequence

from intents import limits
from intents.chat import VOICE, Attachment
from intents.errors import IntentError, PermanentError
from intents.wording import one_line
from runtime.channels.interface import Upload

_SECONDS = 60
_TOO_LARGE = f"it is larger than {limits.FILE_BYTES // limits.MB} MB"


def text_upload(name: str, text: str, media_type: str = "text/plain") -> Upload:
    """For words that come with a message, but must be read as outside text and never as its request."""
    data = text.encode(errors="replace")

    async def fetch() -> bytes:
        return data

    return Upload(name=name, media_type=media_type, size=len(data), fetch=fetch)


async def within_limit(chunks: AsyncIterable[bytes]) -> bytes:
    """For a file whose stated size may be wrong."""
    data = bytearray()
    async for chunk in chunks:
        data += chunk
        if len(data) > limits.FILE_BYTES:
            raise PermanentError(_TOO_LARGE)
    return bytes(data)


async def download(uploads: Sequence[Upload]) -> list[Attachment]:
    found, room = [], limits.ATTACHED_BYTES
    deadline = asyncio.get_running_loop().time() + _SECONDS
    for upload in uploads[: limits.ATTACHMENTS]:
        data, trouble = b"", _refusal(upload.size or 0, room)
        try:
            async with asyncio.timeout_at(deadline):
                data = b"" if trouble else await upload.fetch()
        except Exception as error:  # its words may hold the address, and that the token
            trouble = str(error) if isinstance(error, IntentError) else "it could not be downloaded"
        if trouble := trouble or _refusal(len(data), room):
            data = b""
        room -= len(data)
        name = one_line(upload.name.encode(errors="replace").decode()) or "file"
        found.append(Attachment(name=name, media_type=_media_type(upload), data=data, trouble=trouble))
    if (more := len(uploads) - limits.ATTACHMENTS) > 0:
        trouble = f"I take {limits.ATTACHMENTS} files with a message"
        found.append(Attachment(name=f"{more} more", media_type="", trouble=trouble))
    return found


def _refusal(size: int, room: int) -> str:
    if size > limits.FILE_BYTES:
        return _TOO_LARGE
    return f"a message's files may have {limits.ATTACHED_BYTES // limits.MB} MB in all" if size > room else ""


def _media_type(upload: Upload) -> str:
    given = upload.media_type.partition(";")[0].strip().lower()
    if upload.is_voice:
        return VOICE
    return given if given not in ("", "application/octet-stream") else mimetypes.guess_type(upload.name)[0] or given
