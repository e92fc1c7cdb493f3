"""`intentd init`. Each step is saved as soon as its trial has passed."""

import sys
from collections.abc import Callable
from datetime import datetime
from importlib.metadata import entry_points
from typing import NamedTuple

import typer

from intents.recurrence import zone_of
from runtime import logs
from runtime.channels.registry import GROUP, channel_class
from runtime.cli import channel_setup, model_setup
from runtime.cli.asking import ask, ask_secret, choose, settings_in
from runtime.cli.saving import RESTART, save
from runtime.cli.terminal import say
from runtime.home import Home, SetupError
from runtime.models.trial import offered_models
from runtime.settings import Settings, load_settings, read_settings, settings_from, with_values

_PROVIDERS = {
    "Anthropic's Claude": model_setup.ask_for_anthropic,
    "An OpenAI-compatible server, such as Ollama": model_setup.ask_for_server,
}


class Flags(NamedTuple):
    anthropic: bool
    model_url: str
    model: str
    ask_key: bool
    timezone: str
    channel: str
    given: list[str]


def init(home: Home, flags: Flags) -> None:
    settings, before = load_settings(home), read_settings(home)
    logs.configure("error")
    if not (any(flags) or sys.stdin.isatty()):
        raise SetupError(
            "There is no terminal to ask in. Give --anthropic, or --model-url and --model; --timezone; or --channel."
        )
    try:
        if any(flags):
            _follow(home, settings, flags)
        else:
            _walk(home)
    except (typer.Abort, KeyboardInterrupt):
        say("\nStopped. Each step marked ✓ is saved, and `intentd init` can be run again.")
        raise typer.Exit(130) from None
    finally:
        if home.daemon_is_running() and read_settings(home) != before:
            say(RESTART)


def _walk(home: Home) -> None:
    say(f"Three steps, each tried before it is saved in {home.settings}.")
    for number, (title, present, step) in enumerate(_STEPS, 1):
        settings = settings_from(home)
        say(f"\n{number} of 3: {title}. Now: {present(settings) or 'none'}.")
        while True:
            try:
                step(home, settings)
                break
            except SetupError as error:
                say(f"✗ {error}\n")
    say("\nDone. `intentd chat` opens the chat, and `intentd doctor` checks everything.")


def _ask_for_model(home: Home, settings: Settings) -> None:
    if chosen := choose("Choose, or press Enter to skip", list(_PROVIDERS)):
        _PROVIDERS[chosen](home, settings)


def _ask_for_zone(home: Home, settings: Settings) -> None:
    if typed := ask("Type a zone or its city, or press Enter to skip"):
        _use_zone(home, settings, typed)


def _use_zone(home: Home, settings: Settings, typed: str) -> None:
    tried = with_values(settings, {"timezone": typed})
    overridden = save(home, {"timezone": tried.timezone})
    say("\n".join([f"✓ {_zone(tried)}. Saved.", *overridden]))


def _zone(settings: Settings) -> str:
    return f"{settings.timezone}, where it is {datetime.now(zone_of(settings.timezone)):%H:%M}"


def _ask_for_channel(home: Home, settings: Settings) -> None:
    if name := choose("Choose, or press Enter to skip", sorted(entry_points(group=GROUP).names)):
        channel_setup.set_up(home, settings, name, {})


_STEPS: list[tuple[str, Callable[[Settings], str], Callable[[Home, Settings], None]]] = [
    ("a model", lambda settings: ", then ".join(model_setup.in_use(settings).values()), _ask_for_model),
    ("your time zone", _zone, _ask_for_zone),
    ("a chat channel", lambda settings: ", ".join(settings.channels), _ask_for_channel),
]


def _follow(home: Home, settings: Settings, flags: Flags) -> None:
    _check(settings, flags)
    if flags.anthropic:
        present = None if flags.ask_key else settings.anthropic_api_key
        model_setup.use_anthropic(home, settings, present.get_secret_value() if present else _key())
    elif url := flags.model_url or (flags.model and settings.model_url):
        key = _key() if flags.ask_key else model_setup.key_for(settings, url)
        if not flags.model:
            offered = ", ".join(offered_models(url, key)[:20])
            raise SetupError("Name the model with --model." + (f" The server has: {offered}." if offered else ""))
        model_setup.use_server(home, settings, url, flags.model, key)
    if flags.timezone:
        _use_zone(home, settings, flags.timezone)
    if flags.channel:
        channel_setup.set_up(home, settings, flags.channel, settings_in(flags.given))


def _check(settings: Settings, flags: Flags) -> None:
    """Before anything is saved."""
    if flags.anthropic and (flags.model_url or flags.model):
        raise SetupError("Give either --anthropic, or --model-url and --model. Run it twice to have both.")
    if flags.model and not (flags.model_url or settings.model_url):
        raise SetupError("--model needs --model-url, the address of its server.")
    if flags.ask_key and not (flags.anthropic or flags.model or flags.model_url):
        raise SetupError("--ask-key goes with --anthropic or --model.")
    if flags.given and not flags.channel:
        raise SetupError("--set gives a channel's settings, so it needs --channel.")
    if flags.model_url:
        with_values(settings, {"model_url": flags.model_url, "model": "any"})
    if flags.timezone:
        with_values(settings, {"timezone": flags.timezone})
    if flags.channel:
        channel_class(flags.channel)
        settings_in(flags.given)


def _key() -> str:
    if not (key := ask_secret("API key")):
        raise SetupError("No key was given. Put it on a line of standard input.")
    return model_setup.checked_key(key)
