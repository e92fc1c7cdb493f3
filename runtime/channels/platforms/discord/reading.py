"""Discord's messages and presses, as the core takes them."""

import re
from functools import partial

import discord
from yarl import URL

from intents.errors import PermanentError
from runtime.channels.interface import Earlier, Incoming, Place, Upload
from runtime.channels.platforms.discord.rest import explained
from runtime.channels.uploads import text_upload

_TYPED = (discord.MessageType.default, discord.MessageType.reply)
_TAG = re.compile(r"<(?P<kind>@&|@!?|#|a?:(?P<emoji>\w+):)(?P<id>[0-9]{1,20})>(?P<space> ?)")
_LATEST = 50


class Reader:
    def __init__(self, me: int, cdn_url: str) -> None:
        self._me = me
        self._cdn = URL(cdn_url).origin()

    def message(self, message: discord.Message, chat: discord.abc.Snowflake) -> Incoming | None:
        """None for what no person wrote, such as the notice of a pin, and for a lone sticker or poll."""
        uploads = self._uploads(message)
        if message.type not in _TYPED or message.author.bot or not (message.content or uploads):
            return None
        return Incoming(
            id=str(message.id),
            place=_place(chat),
            sender=str(message.author.id),
            sender_name=message.author.display_name,
            text=self._text(message),
            at=message.created_at,
            direct=isinstance(chat, discord.DMChannel),
            addressed=self._is_addressed(message),
            in_thread=isinstance(chat, discord.Thread),
            uploads=uploads,
        )

    def press(self, press: discord.Interaction) -> Incoming:
        assert press.channel is not None and press.data is not None
        return Incoming(
            id=str(press.id),
            place=_place(press.channel),
            sender=str(press.user.id),
            sender_name=press.user.display_name,
            text=str(press.data.get("custom_id")).partition(":")[2],
            at=press.created_at,
            direct=isinstance(press.channel, discord.DMChannel),
            addressed=True,
            in_thread=isinstance(press.channel, discord.Thread),
        )

    async def earlier(self, thread: discord.abc.Messageable, before: int) -> list[Earlier]:
        latest = [each async for each in thread.history(limit=_LATEST, before=discord.Object(before))][::-1]
        if len(latest) == _LATEST:
            latest[:0] = [each async for each in thread.history(limit=1, oldest_first=True) if each != latest[0]]
        # A thread that was made from a message begins with an empty one that points to it.
        found = [
            _referred(each) if each.type is discord.MessageType.thread_starter_message else each for each in latest
        ]
        return [
            Earlier(each.author.display_name, text)
            for each in found
            if each and each.type in _TYPED and (text := self._text(each) or _file_names(each))
        ]

    def _is_addressed(self, message: discord.Message) -> bool:
        answered = _referred(message)
        return (
            any(each.id == self._me for each in message.mentions)
            or _own_role(message) in message.raw_role_mentions
            or (answered is not None and answered.author.id == self._me)
        )

    def _text(self, message: discord.Message) -> str:
        names = {each.id: each.display_name for each in message.mentions}
        own, guild = (self._me, _own_role(message)), message.guild

        def readable(tag: re.Match[str]) -> str:
            if tag["emoji"]:
                return f":{tag['emoji']}:{tag['space']}"
            if (number := int(tag["id"])) in own:
                return ""
            named = guild and (guild.get_role(number) or guild.get_channel_or_thread(number))
            name = named.name if named else names.get(number)
            return f"{tag['kind'][0]}{name}{tag['space']}" if name else tag[0]

        return _TAG.sub(readable, message.content).strip()

    def _uploads(self, message: discord.Message) -> list[Upload]:
        """What is forwarded or replied to is someone else's, so it comes as files and never as a request."""
        found = [self._upload(each, is_voice=each.is_voice_message()) for each in message.attachments]
        quoted = [("forwarded.txt", each.content, each.attachments) for each in message.message_snapshots]
        if (answered := _referred(message)) and answered.author.id != self._me:
            quoted.append(("replied-to.txt", self._text(answered), answered.attachments))
        for name, text, files in quoted:
            if text:
                found.append(text_upload(name, text))
            found += (self._upload(each, is_voice=False) for each in files)
        return found

    def _upload(self, file: discord.Attachment, *, is_voice: bool) -> Upload:
        fetch = partial(self._download, file)
        return Upload(
            name=file.filename, media_type=file.content_type or "", size=file.size, fetch=fetch, is_voice=is_voice
        )

    async def _download(self, file: discord.Attachment) -> bytes:
        if URL(file.url).origin() != self._cdn:
            raise PermanentError(f"Discord keeps it somewhere other than {self._cdn}, which is the option cdn_url")
        with explained():
            return await file.read()


def _place(chat: discord.abc.Snowflake) -> Place:
    return Place(str(chat.parent_id), str(chat.id)) if isinstance(chat, discord.Thread) else Place(str(chat.id))


def _referred(message: discord.Message) -> discord.Message | None:
    found = message.reference and message.reference.resolved
    return found if isinstance(found, discord.Message) else None


def _own_role(message: discord.Message) -> int | None:
    """Discord gives a bot a role of the same name, and people pick either from the list."""
    role = message.guild and message.guild.self_role
    return role.id if role else None


def _file_names(message: discord.Message) -> str:
    return " ".join(f"[{each.filename}]" for each in message.attachments)
