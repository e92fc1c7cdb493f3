"""Loads `intentd.toml`, with the environment laid over it."""

import sys
import tomllib
from typing import Any

from pydantic import SecretStr, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsError

from runtime import setting_faults
from runtime.guards import secrecy
from runtime.home import Home, SetupError
from runtime.setting_keys import McpServer, Settings

__all__ = ["McpServer", "Settings", "load_settings", "read_settings", "settings_from", "with_values"]


class _Typed(Settings):
    """Values by themselves, with nothing from the environment."""

    @classmethod
    def settings_customise_sources(  # type: ignore[override]
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        **_: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return (init_settings,)


def with_values(settings: Settings, values: dict[str, Any]) -> Settings:
    """For trying values before they are saved."""
    try:
        typed = _Typed(**values)
    except ValidationError as error:
        raise SetupError(" ".join(setting_faults.worded(Settings, each) for each in error.errors())) from None
    return settings.model_copy(update={key: getattr(typed, key) for key in values})


def read_settings(home: Home) -> dict[str, Any]:
    """The file as it is written."""
    try:
        return tomllib.loads(home.settings.read_text("utf-8-sig"))
    except FileNotFoundError:
        if home.settings.is_symlink():
            raise SetupError(f"{home.settings} is a link to a file that is not there. Mend it or remove it.") from None
        return {}
    except OSError as error:
        raise SetupError(f"{home.settings} cannot be read: {error.strerror}. It must be a file of your own.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise SetupError(f"{home.settings} is not valid TOML in UTF-8: {setting_faults.unparsed(error)}") from None


def load_settings(home: Home) -> Settings:
    for warning in setting_faults.stray_variables(Settings):
        print(f"Warning: {warning}", file=sys.stderr)
    return settings_from(home)


def settings_from(home: Home) -> Settings:
    written: dict[str, Any] = {}
    for key, value in read_settings(home).items():
        if key.lower() in written:
            raise SetupError(f"{home.settings}: '{key.lower()}' is given twice. Remove one of the two.")
        written[key.lower()] = value
    try:
        settings = Settings(**written)
    except SettingsError as error:
        raise SetupError(setting_faults.malformed_variable(Settings, error)) from None
    except ValidationError as error:
        raise SetupError("\n".join(setting_faults.located(home, Settings, each) for each in error.errors())) from None
    tokens = (v for table in settings.channels.values() for k, v in table.items() if k.lower().endswith("token"))
    # A worker loads no channel, and must know their tokens too.
    secrecy.learn(settings, [SecretStr(str(each)) for each in tokens])
    return settings
