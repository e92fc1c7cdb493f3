"""Turns Telegram's messages and button presses into ours."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from telegram import Bot, CallbackQuery, Chat, MaybeInaccessibleMessage, Message, MessageEntity

from runtime.channels import Incoming, Place, Upload
from runtime.channels.platforms.telegram.files import uploads_of
from runtime.channels.uploads import text_upload

_COMMAND = re.compile(r"/(?P<name>[\w-]+)(?:@(?P<bot>\w+))?(?=\s|$)")
_AFTER_MENTION = re.compile(r"[,:]? *")


def read_message(bot: Bot, album: Sequence[Message]) -> Incoming | None:
    """An album comes as one message for each file. None for a service message, or a command for another bot."""
    first, last = album[0], album[-1]
    own = [each for each in album if not each.forward_origin]
    text = "\n".join(filter(None, (_words(each, bot) for each in own))).strip()
    uploads = [upload for each in album for upload in _attached(bot, each)]
    is_mentioned = any(_is_mention(bot, *pair) for each in own for pair in _entities(each).items())
    if first.from_user is None or not (text or uploads or is_mentioned):
        return None
    if command := _COMMAND.match(text):
        if command["bot"] and command["bot"].lower() != bot.username.lower():
            return None
        # Telegram sends /start when someone opens the chat.
        text = "/help" if command["name"] == "start" else f"/{command['name']}{text[command.end() :]}"
    replied = _replied_to(first)
    is_reply = bool(replied and replied.from_user and replied.from_user.id == bot.id)
    if replied and not is_reply:
        uploads += _passed_on(bot, replied, "quoted message.txt")
    return Incoming(
        id=f"{last.chat.id}:{last.message_id}",  # a group that becomes a supergroup counts anew
        place=_place(first),
        sender=str(first.from_user.id),
        sender_name=first.from_user.full_name,
        text=text,
        at=first.date,
        direct=first.chat.type == Chat.PRIVATE,
        addressed=is_mentioned or is_reply or command is not None,
        # Channels and anonymous administrators all share a few stand-in accounts.
        from_bot=first.from_user.is_bot or first.sender_chat is not None,
        uploads=uploads,
    )


def read_press(press: CallbackQuery) -> Incoming | None:
    if press.message is None or not press.data:
        return None
    return Incoming(
        id=press.id,
        place=_place(press.message),
        sender=str(press.from_user.id),
        sender_name=press.from_user.full_name,
        text=press.data,
        at=datetime.now(UTC),  # Telegram does not say
        direct=press.message.chat.type == Chat.PRIVATE,
        addressed=True,
        from_bot=press.from_user.is_bot,
    )


def _place(message: MaybeInaccessibleMessage) -> Place:
    """Outside a topic, the thread's id only marks a chain of replies."""
    topic = message.message_thread_id if isinstance(message, Message) and message.is_topic_message else None
    return Place(str(message.chat.id), str(topic or ""))


def _replied_to(message: Message) -> Message | None:
    """In a topic, what replies to nothing else replies to the topic's creation."""
    replied = message.reply_to_message
    return None if replied is None or replied.forum_topic_created else replied


def _attached(bot: Bot, message: Message) -> Iterator[Upload]:
    if message.forward_origin:
        return _passed_on(bot, message, "forwarded message.txt")
    return uploads_of(bot, message, is_own=True)


def _passed_on(bot: Bot, message: Message, name: str) -> Iterator[Upload]:
    """Someone else's words come as a file, so that they are read as outside text and never as a command."""
    if words := _words(message, bot):
        yield text_upload(name, words)
    yield from uploads_of(bot, message, is_own=False)


def _entities(message: Message) -> dict[MessageEntity, str]:
    return message.parse_entities() if message.text else message.parse_caption_entities()


def _is_mention(bot: Bot, entity: MessageEntity, text: str) -> bool:
    if entity.type == MessageEntity.MENTION:
        return text.lower() == bot.name.lower()
    return entity.user is not None and entity.user.id == bot.id


def _words(message: Message, bot: Bot) -> str:
    """Without mentions of the bot, and with the address after each link's label."""
    if message.sticker:
        return message.sticker.emoji or "(a sticker)"
    if where := message.location:
        venue = f"{message.venue.title}, {message.venue.address}, " if message.venue else ""
        return f"Location: {venue}latitude {where.latitude}, longitude {where.longitude}"
    text = message.text or message.caption or ""
    units, pieces, done = text.encode("utf-16-le"), [], 0
    for entity, label in sorted(_entities(message).items(), key=lambda pair: pair[0].offset):
        start = len(units[: 2 * entity.offset].decode("utf-16-le"))
        end = start + len(label)
        if _is_mention(bot, entity, label):
            pieces.append(text[done:start])
            done = end + len(gap[0] if (gap := _AFTER_MENTION.match(text, end)) else "")
        elif entity.url and entity.url.rstrip("/") != label.rstrip("/"):
            pieces.append(f"{text[done:end]} ({entity.url})")
            done = end
    return "".join(pieces) + text[done:]
