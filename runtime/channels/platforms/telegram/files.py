"""The files that come with a message."""

from collections.abc import Iterator
from functools import partial

from telegram import Animation, Audio, Bot, Document, Message, Video, VideoNote, Voice

from intents.errors import PermanentError
from runtime.channels import Upload
from runtime.channels.platforms.telegram.api import explained

_UNNAMED = {
    Animation: ("animation.mp4", "video/mp4"),
    Audio: ("audio", ""),
    Document: ("file", ""),
    Video: ("video.mp4", "video/mp4"),
    VideoNote: ("video.mp4", "video/mp4"),
    Voice: ("voice.ogg", "audio/ogg"),
}


def uploads_of(bot: Bot, message: Message, is_own: bool) -> Iterator[Upload]:
    """Only the sender's own voice may stand for their words."""
    attached = message.effective_attachment
    if message.photo:
        largest = max(message.photo, key=lambda each: each.width * each.height)
        fetch = partial(_download, bot, largest.file_id)
        yield Upload(name="photo.jpg", media_type="image/jpeg", size=largest.file_size, fetch=fetch)
    elif isinstance(attached, Animation | Audio | Document | Video | VideoNote | Voice):
        name, media_type = _UNNAMED[type(attached)]
        yield Upload(
            name=getattr(attached, "file_name", None) or name,
            media_type=getattr(attached, "mime_type", None) or media_type,
            size=attached.file_size,
            fetch=partial(_download, bot, attached.file_id),
            is_voice=is_own and isinstance(attached, Voice),
        )
    elif attached and not (message.sticker or message.location):  # those two are read as words
        yield Upload(name=type(attached).__name__.lower(), media_type="", size=None, fetch=_unreadable)


async def _download(bot: Bot, file: str) -> bytes:
    with explained(bot):
        return bytes(await (await bot.get_file(file)).download_as_bytearray())


async def _unreadable() -> bytes:
    raise PermanentError("I cannot read this kind of Telegram message")
