"""`intentd status`, `logs` and `token`."""

import os
import time
from collections import deque
from contextlib import suppress
from typing import Annotated, Any

import typer

from runtime.cli.client import Client
from runtime.cli.options import Json
from runtime.cli.terminal import say, say_json
from runtime.home import Home, SetupError


def status(as_json: Json = False) -> None:
    """Show the daemon's health. Exits with 1 if it is not running or cannot reach Redis."""
    client = Client.current()
    found = client.call("GET", "/api/status")
    if as_json:
        say_json(found)
    else:
        for label, text in _rows(found, client.address().url):
            say(f"{label:<8} {text}")
    raise typer.Exit(0 if found["reachable"] else 1)


def _rows(found: dict[str, Any], url: str) -> list[tuple[str, str]]:
    return [
        ("daemon", f"running, pid {found['pid']}, at {url}"),
        ("home", found["home"]),
        ("redis", found["redis"]),
        ("models", ", ".join(found["models"]) or "none"),
        ("roles", ", ".join(found["roles"])),
        *(
            ("channel", f"{name}: {each['state']} {each['bot'] and 'as ' + each['bot']}")
            for name, each in found["channels"].items()
        ),
        *(("mcp", f"{name}: {state}") for name, state in found["mcp"].items()),
        *(
            ("worker", f"{w['id']} on {w['host']}, pid {w['pid']}: {', '.join(w['queues'][:-1])}")
            for w in found["workers"]
        ),
        (
            "runs",
            f"{found['active_runs']} unfinished, {sum(each['jobs'] for each in found['backlog'])} jobs queued",
        ),
        *(("warning", warning) for warning in found["warnings"]),
    ]


def logs(
    lines: Annotated[int, typer.Option("--lines", "-n", min=0, help="How many of the last lines.")] = 200,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing new lines.")] = False,
) -> None:
    """Print the daemon's log."""
    home = Home.current()
    if not home.log.exists():
        raise SetupError(f"There is no log yet: no daemon has run for {home.path}.")
    with suppress(KeyboardInterrupt):
        while True:
            with home.log.open(errors="replace") as file:
                for line in deque(file, maxlen=lines):
                    say(line.rstrip("\n"))
                if not follow:
                    return
                while home.log.exists() and home.log.stat().st_ino == os.fstat(file.fileno()).st_ino:
                    for line in file:
                        say(line.rstrip("\n"))
                    time.sleep(0.2)
            lines = 1000  # it was rotated


def token() -> None:
    """Print the token for the HTTP API."""
    print(Client.current().address().token)
