"""Finds a channel's class by entry point, and reads its settings. Blocks while it imports the platform's library."""

from collections.abc import Mapping
from importlib.metadata import entry_points
from typing import Any, NamedTuple

from pydantic import ValidationError

from intents.arguments import describe
from intents.wording import suggest
from runtime import extras, setting_faults
from runtime.channels.interface import Channel, ChannelOptions
from runtime.guards import secrecy
from runtime.home import Home, SetupError
from runtime.settings import Settings

GROUP = "intentd.channels"


class Configured(NamedTuple):
    name: str
    kind: type[Channel[Any]]
    options: ChannelOptions


def channel_class(name: str) -> type[Channel[Any]]:
    known = entry_points(group=GROUP)
    if name not in known.names:
        raise SetupError(f"There is no channel '{name}'.{suggest(name, known.names)}")
    try:
        kind: type[Channel[Any]] = known[name].load()
    except ModuleNotFoundError as error:
        extra = name if known[name].value.startswith("runtime.") else None
        raise SetupError(extras.missing(f"The channel {name}", error, extra)) from None
    return kind


def configured(name: str, table: Mapping[str, Any]) -> Configured:
    kind = channel_class(name)
    try:
        options = kind.options_type.model_validate({key.lower(): value for key, value in table.items()})
    except ValidationError as error:
        # A value may be a token, so none is quoted.
        faults = (describe(each | {"input": {}}, kind.options_type.model_fields) for each in error.errors())
        raise SetupError(f"[channels.{name}]: {' '.join(faults)}") from None
    secrecy.learn(options)
    return Configured(name, kind, options)


def in_settings(home: Home, settings: Settings, name: str) -> Configured:
    """A fault names the file or variable that holds the channel's table."""
    try:
        return configured(name, settings.channels[name])
    except SetupError as error:
        unknown = (key for key in settings.channels[name] if f"'{key}' is unknown" in str(error))
        source = setting_faults.source(home, Settings, ("channels", name))
        raise SetupError(f"{source}: {error}{setting_faults.misplaced(Settings, unknown)}") from None
