"""`intentd channels add`: asks for a channel's settings, tries them, and only then saves them."""

import asyncio

from runtime.channels.registry import channel_class, configured
from runtime.channels.trial import try_channel
from runtime.cli.asking import completed, settings_in
from runtime.cli.saving import RESTART, save
from runtime.cli.terminal import say
from runtime.home import Home, SetupError
from runtime.settings import Settings, load_settings

_TRY_SECONDS = 30


def add(home: Home, name: str, given: list[str]) -> None:
    set_up(home, load_settings(home), name, settings_in(given))
    say(RESTART if home.daemon_is_running() else "Start the daemon with `intentd up`.")


def set_up(home: Home, settings: Settings, name: str, typed: dict[str, str]) -> None:
    kind = channel_class(name)
    say(kind.instructions.strip() + "\n")
    typed = completed(kind.options_type, typed)
    channel = configured(name, settings.channels.get(name, {}) | typed)
    try:
        bot = asyncio.run(try_channel(channel, _TRY_SECONDS))
    except SetupError as error:
        raise SetupError(f"{name} could not be connected, so nothing was saved. {error}") from None
    overridden = save(home, typed, within=("channels", name))
    say("\n".join([f"\n✓ Connected as {bot}, and saved in {home.settings}.", *overridden]))
    say("Once the daemon has it, write to the bot. It answers with a code, and")
    say("`intentd pair CODE --owner` makes that account yours.")
