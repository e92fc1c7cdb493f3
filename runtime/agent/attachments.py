"""Reads the files of a turn's message, through the intents that any role could use."""

from functools import partial

from intents.chat import VOICE, Attachment, Transcribe
from intents.errors import IntentError, PermanentError
from intents.files import ExtractText
from intents.wording import clip
from roles.context import Exchange
from runtime.channels import attached
from runtime.channels.inbox import NO_TEXT
from runtime.fetching.documents import longest_side
from runtime.fetching.kinds import kind_of
from runtime.fetching.parsing import parse_apart
from runtime.models.base import IMAGE_BYTES, IMAGE_SIDE, IMAGE_TYPES
from runtime.processor.processor import perform
from runtime.processor.reply import Part, unmarked
from runtime.processor.work import Work

_REMEMBERED_CHARACTERS = 8000


async def read(work: Work) -> tuple[Attachment, ...]:
    """A voice note's words become the request. The user is told of each file that was not read whole."""
    stored = [await each.load() for each in await attached.files(work.services.store, work.origin)]
    found = []
    for index, file in enumerate(stored):
        if file.media_type == VOICE:
            await _hear(work, file, f"attachment:{index}")
            continue
        found.append(file := await _read_one(work, file, f"attachment:{index}"))
        work.outside = True
        if file.trouble:
            work.say(f"attachment:{index}", Part("text", f"⚠ {file.name}: {file.trouble.rstrip('.')}."))
    return tuple(found)


def for_the_history(files: tuple[Attachment, ...]) -> list[Exchange]:
    """So that a follow-up can refer to them."""
    share = _REMEMBERED_CHARACTERS // (len(files) or 1)
    texts = [f"{file.name}:\n{clip(file.text, share)}" for file in files if file.text]
    return (
        [Exchange(request="(What is in the files?)", reply=unmarked("\n\n".join(texts)), outside=True)] if texts else []
    )


async def _hear(work: Work, note: Attachment, step: str) -> None:
    if note.trouble:
        raise PermanentError(f"I could not hear the voice note: {note.trouble}.")
    words = (await perform(work, Transcribe(name=note.name, data=note.data), step, "pre")).strip()
    if not words:
        raise PermanentError("I heard no words in the voice note.")
    typed = work.origin.request.removeprefix(NO_TEXT)
    work.origin = work.origin.model_copy(update={"request": f"{typed} {words}".strip()})


async def _read_one(work: Work, file: Attachment, step: str) -> Attachment:
    if file.trouble:
        return file
    # The role's own model call is shown an image, so none is spent on its text.
    if (kind := kind_of(file.data, file.name, file.media_type)).startswith("image/"):
        checked = work.recall(step) or {"trouble": await _why_not_shown(file.data, kind)}
        work.note(step, checked)
        return file.model_copy(update={"media_type": kind, **checked})
    try:
        found = await perform(
            work, ExtractText(data=file.data, name=file.name, media_type=file.media_type), step, "pre"
        )
    except IntentError as error:
        return file.model_copy(update={"trouble": str(error)})
    return file.model_copy(update={"text": found["text"], "trouble": found["unread"]})


async def _why_not_shown(image: bytes, kind: str) -> str:
    """A provider refuses a whole request for one image that it cannot take."""
    if kind not in IMAGE_TYPES:
        return "a model takes an image as JPEG, PNG, GIF or WebP"
    if len(image) > IMAGE_BYTES:
        return f"a model takes an image of up to {IMAGE_BYTES // 1_000_000} MB"
    try:
        side = await parse_apart("it", partial(longest_side, image))
    except PermanentError as error:
        return str(error)
    if side > IMAGE_SIDE:  # scaled to fit, a long screenshot could no longer be read
        return f"a model takes an image of up to {IMAGE_SIDE:,} pixels a side. Send it smaller, or in parts"
    return ""
