"""The words of a recording."""

import asyncio
import importlib

from intents.chat import Transcribe
from intents.errors import PermanentError, TransientError
from intents.performer import Performer
from runtime.models.failures import http_failure
from runtime.processor.work import Step


async def _transcribe(intent: Transcribe, step: Step) -> str:
    settings = step.work.services.settings
    if settings.transcription_url is None:
        raise PermanentError("Voice notes need `transcription_url` in the settings: an OpenAI-compatible server.")
    openai = await asyncio.to_thread(importlib.import_module, "openai")
    key = settings.transcription_api_key.get_secret_value() if settings.transcription_api_key else "none"
    name = (
        intent.name.removesuffix(".oga") + ".ogg"
        if intent.name.endswith(".oga") or "." not in intent.name
        else intent.name
    )
    try:
        async with await asyncio.to_thread(
            openai.AsyncOpenAI, base_url=settings.transcription_url, api_key=key, max_retries=0
        ) as client:
            heard = await client.audio.transcriptions.create(
                model=settings.transcription_model, file=(name, intent.data)
            )
    except openai.APIStatusError as error:
        failure = http_failure(error)
        failure.args = (f"The voice note could not be transcribed: {failure}",)
        raise failure from None
    except openai.APIError as error:
        raise TransientError(f"The voice note could not be transcribed: {error}") from None
    return str(getattr(heard, "text", heard))


transcribe = Performer(Transcribe, _transcribe, "read", outside=False, private=True)
