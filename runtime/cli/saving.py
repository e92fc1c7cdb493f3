"""The one place that writes `intentd.toml`."""

import tomllib
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from contextlib import suppress
from typing import Any

import tomlkit

from runtime import setting_faults
from runtime.backup import private_file
from runtime.home import Home, SetupError
from runtime.settings import Settings, read_settings

RESTART = "The running daemon keeps its old settings until you run `intentd down` and start it again."


def save(home: Home, values: Mapping[str, Any], within: Sequence[str] = ()) -> list[str]:
    """Keeps the file's comments and other keys. None removes a key. Returns a warning for each overridden value."""
    read_settings(home)  # the file may have been edited while the questions were asked
    path = home.settings.resolve()  # a link stays a link
    try:
        home.make_private()
        text = _edited(path.read_text("utf-8-sig") if path.exists() else "", values, within)
        with private_file.written(path) as file:
            file.write(text.encode())
    except OSError as error:
        raise SetupError(f"{home.settings} cannot be written: {error.strerror}. Nothing was saved.") from None
    return [
        f"The variable {found[0]} overrides '{key}'. Unset it, or what was saved has no effect."
        for key, value in values.items()
        if (found := setting_faults.overriding(Settings, [*within, key])) and found[1] != value
    ]


def _edited(text: str, values: Mapping[str, Any], within: Sequence[str]) -> str:
    wanted, document = tomllib.loads(text), tomlkit.parse(text)
    _put(wanted, values, within, dict)
    _put(document, values, within, tomlkit.inline_table)
    names = ".".join(tomlkit.key(name).as_string() for name in within)
    appended = [f"{text.rstrip()}\n\n[{names}]\n{tomlkit.dumps(values)}".lstrip()] if within else []
    # A new table reads best at the end. Each result is read back, as tomlkit can misplace a key among dotted ones.
    for edited in (*appended, tomlkit.dumps(document)):
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(edited) == wanted:
                return edited
    raise SetupError(f"The settings file's layout leaves no safe place for {', '.join(values)}. Add that by hand.")


def _put(
    table: MutableMapping[str, Any], values: Mapping[str, Any], within: Sequence[str], new_table: Callable[[], Any]
) -> None:
    for name in within:
        table = table.setdefault(_as_written(table, name), new_table())
    for key, value in values.items():
        if value is None:
            table.pop(_as_written(table, key), None)
        else:
            table[_as_written(table, key)] = value


def _as_written(table: Mapping[str, Any], key: str) -> str:
    return next((each for each in table if each.lower() == key), key)
