"""The checks that ask nobody: files, programs and the port."""

import os
import shlex
from pathlib import Path

from intents.errors import PermanentError
from runtime.browser.pool import chromium_program
from runtime.embedded import named_binary
from runtime.findings import Finding, fault, note, ok
from runtime.home import Home, SetupError
from runtime.listening import listen
from runtime.settings import Settings


def home_folder(home: Home) -> list[Finding]:
    if not os.path.lexists(home.path):
        return [note("home", f"{home.path} does not exist yet. `intentd init` or the first start makes it.")]
    if not (home.path.is_dir() and os.access(home.path, os.R_OK | os.W_OK | os.X_OK)):
        return [fault("home", f"{home.path} is not a folder that you can write in.", "Set INTENTD_HOME to one.")]
    found = [
        fault("home", f"{path} can hold secrets, and its mode lets others in.", _closing(path))
        for path in home.exposed()
    ]
    found += [
        fault("home", f"You cannot write in {path}.", f"Run: sudo chown -R $USER {shlex.quote(str(path))}")
        for path in (home.path / "state", home.path / "data", home.log)
        if path.exists() and not os.access(path, os.R_OK | os.W_OK)
    ]
    if home.path.stat().st_mode & 0o077:
        found.append(note("home", f"Others can look into {home.path}, at your roles and files. {_closing(home.path)}"))
    return found or [ok("home", f"Only its owner can read {home.path}.")]


def _closing(path: Path) -> str:
    return f"Run: chmod {700 if path.is_dir() else 600} {shlex.quote(str(path))}"


def port(home: Home, settings: Settings) -> Finding:
    try:
        listen(home, settings).close()
    except SetupError as error:
        return fault("port", str(error))
    return ok(
        "port", f"Port {settings.port} on {settings.host} is free." if settings.port else "The daemon picks a free one."
    )


def stopped_redis(settings: Settings) -> Finding:
    try:
        program = named_binary(settings.redis_server) if settings.redis_server else "Valkey"
    except SetupError as error:
        return fault("redis", str(error), "Name redis-server or valkey-server, or remove the setting.")
    return note(
        "redis",
        f"The embedded server ({program}) starts with the daemon. Until then, connections and queues go unchecked.",
    )


def browser(settings: Settings, is_used: bool) -> Finding:
    """Blocks."""
    try:
        return ok("browser", f"Chromium is {chromium_program(settings)}.")
    except PermanentError as error:
        if is_used or settings.chromium:
            return fault("browser", str(error))
        return note("browser", f"This matters only for procedures and the browser role. {error}")
