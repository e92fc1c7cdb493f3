"""Finds out whether a model works, by one tiny call, and words the remedy if it does not."""

import asyncio

import httpx2

from intents.errors import IntentError
from intents.wording import duration, one_line
from runtime.guards.secrecy import without_secrets
from runtime.home import SetupError
from runtime.models.base import KeyRefusedError, ModelUnavailableError, Provider, Request, UserText
from runtime.settings import Settings
from workers.connection import without_password

_ANTHROPIC = "https://api.anthropic.com"
_LIST_SECONDS = 10


def address_of(provider: str, settings: Settings) -> str:
    return without_password(
        str(settings.model_url if provider == "openai" else settings.anthropic_base_url or _ANTHROPIC)
    )


async def try_model(provider: Provider, settings: Settings, seconds: float, strong: bool = False) -> str:
    """Returns the sentence that says it works."""
    name = provider.models["strong" if strong else "fast"]
    request = Request(
        "trial",
        "Answer with one word.",
        [UserText("Hello")],
        tier="strong" if strong else "fast",
        model=name,
        max_tokens=16,
    )
    which = f"{name} at {address_of(provider.name, settings)}"
    try:
        await asyncio.wait_for(provider.complete(request, lambda _: None), seconds)
    except TimeoutError:
        raise SetupError(f"{which} gave no answer in {duration(seconds)}. If it is still loading, try again.") from None
    except IntentError as error:
        cause = one_line(without_secrets(str(error)), 300).rstrip(".")
        raise SetupError(f"{which} does not work: {cause}. {_remedy(provider.name, error)}") from None
    return f"{which} answers."


def _remedy(provider: str, error: IntentError) -> str:
    if isinstance(error, KeyRefusedError):
        return "Check the key."
    if str(error).startswith("HTTP 4") and isinstance(error, ModelUnavailableError):
        return "Check the account's limits, or try again later."
    if isinstance(error, ModelUnavailableError):
        return "Check the address, and that the server is running."
    return "Check the model's name, and " + (
        "the address, which usually ends in /v1." if provider == "openai" else "the account."
    )


def offered_models(url: str, key: str | None) -> list[str]:
    """What an OpenAI-compatible server lists, which may be nothing. Blocks."""
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    try:
        answer = httpx2.get(f"{url.rstrip('/')}/models", headers=headers, timeout=_LIST_SECONDS)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        remedy = _remedy("openai", ModelUnavailableError())
        raise SetupError(f"{without_password(url)} cannot be reached: {error or 'no answer'}. {remedy}") from None
    try:
        return sorted(str(each["id"]) for each in answer.json()["data"])
    except (ValueError, LookupError, TypeError):  # a key may be allowed to chat and yet not to list
        return []
