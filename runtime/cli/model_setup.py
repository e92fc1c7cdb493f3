"""The model's step of `intentd init`."""

import asyncio
from typing import Any

from pydantic import SecretStr

from runtime import setting_faults
from runtime.cli.asking import ask, ask_secret, choose
from runtime.cli.saving import save
from runtime.cli.terminal import say
from runtime.guards import secrecy
from runtime.home import Home, SetupError
from runtime.models.fallback import Models
from runtime.models.trial import address_of, offered_models, try_model
from runtime.settings import Settings, with_values

_TRY_SECONDS = 90
"""A local server may have to load the model first."""
_OLLAMA = "http://127.0.0.1:11434/v1"


def in_use(settings: Settings) -> dict[str, str]:
    """A description of each provider, in the order in which they are tried."""
    models = {
        "openai": settings.model if settings.model_url else None,
        "anthropic": settings.anthropic_fast_model if settings.anthropic_api_key else None,
    }
    return {name: f"{models[name]} at {address_of(name, settings)}" for name in settings.model_order if models[name]}


def ask_for_anthropic(home: Home, settings: Settings) -> None:
    present = settings.anthropic_api_key
    say(f"The key will be tried at {address_of('anthropic', settings)}.")
    if not present:
        say("You can make one at https://console.anthropic.com.")
    where = setting_faults.named(home, Settings, "anthropic_api_key")
    if not (key := ask_secret(f"API key (Enter takes {where})" if present else "API key") or _plain(present)):
        raise SetupError("No key was given.")
    use_anthropic(home, settings, key)


def use_anthropic(home: Home, settings: Settings, key: str) -> None:
    values = {"anthropic_api_key": checked_key(key), "anthropic_base_url": settings.anthropic_base_url}
    _try_and_save(home, settings, "anthropic", values)


def ask_for_server(home: Home, settings: Settings) -> None:
    url = ask("The server's address", settings.model_url or _OLLAMA)
    with_values(settings, {"model_url": url, "model": "any"})
    present = key_for(settings, url)
    key = ask_secret(f"Its API key (Enter {'keeps the present one' if present else 'for none'})") or present
    offered = offered_models(url, key and checked_key(key))
    usual = settings.model if url == settings.model_url else offered[0] if len(offered) == 1 else None
    name = (
        choose("Model, by number or name", offered, usual or "", only=False)
        if offered
        else ask("The model's name", usual or "")
    )
    if not name:
        raise SetupError("No model was chosen.")
    use_server(home, settings, url, name, key)


def key_for(settings: Settings, url: str) -> str | None:
    """One server's key is never sent to another."""
    return _plain(settings.model_api_key) if settings.model_url in (None, url) else None


def use_server(home: Home, settings: Settings, url: str, name: str, key: str | None) -> None:
    values = {"model_url": url, "model": name, "model_api_key": key and checked_key(key)}
    if settings.strong_model and settings.model_url not in (None, url):
        values["strong_model"] = None  # it named a model of the other server
    _try_and_save(home, settings, "openai", values)


def _try_and_save(home: Home, settings: Settings, provider: str, values: dict[str, Any]) -> None:
    tried = with_values(settings, values | {"model_order": [provider]})
    say("Trying it with one short message ...")
    works = asyncio.run(_try(tried))
    others = {name: words for name, words in in_use(settings).items() if name != provider}
    if provider not in settings.model_order or (others and settings.model_order[0] != provider):
        values = values | {"model_order": [provider, *(name for name in settings.model_order if name != provider)]}
    overridden = save(home, values)
    say("\n".join([f"✓ {works} Saved.", *(f"{each} stays as the fallback." for each in others.values()), *overridden]))


async def _try(settings: Settings) -> str:
    models = Models.configured(settings)
    try:
        return await try_model(models.providers[0], settings, _TRY_SECONDS)
    finally:
        await models.close()


def checked_key(key: str) -> str:
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise SetupError("An API key is one word in plain letters, digits and signs. Copy it again.")
    secrecy.learn(SecretStr(key))
    return key


def _plain(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None
