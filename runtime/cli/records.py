"""`intentd usage` and `intentd audit`."""

from datetime import datetime
from typing import Annotated
from urllib.parse import urlencode

import typer

from runtime.cli.client import Client
from runtime.cli.options import Json
from runtime.cli.terminal import say, say_json


def usage(days: Annotated[int, typer.Option(min=1, max=400)] = 30, as_json: Json = False) -> None:
    """Show what model calls have cost, by role, model and user."""
    found = Client.current().call("GET", f"/api/usage?days={days}")
    return say_json(found) if as_json else say(found["text"])


def audit(
    words: Annotated[list[str] | None, typer.Argument(help="Only entries that hold all of these.")] = None,
    user: Annotated[str, typer.Option(metavar="NAME")] = "",
    intent: Annotated[str, typer.Option(metavar="TYPE", help="Such as mail.send, 'mail.*', model or approval.")] = "",
    role: Annotated[str, typer.Option(metavar="NAME")] = "",
    run: Annotated[str, typer.Option(metavar="ID")] = "",
    outcome: Annotated[str, typer.Option(metavar="WORD", help="Such as done, failed, denied or approved.")] = "",
    hours: Annotated[float | None, typer.Option(min=0, help="Only this far back.")] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, max=10_000)] = 50,
    as_json: Json = False,
) -> None:
    """Search the record of every intent, decision and outcome."""
    filters = {"user": user, "intent": intent, "role": role, "run": run, "outcome": outcome.lower(), "hours": hours}
    query = {"q": " ".join(words or ()), **filters, "limit": limit}
    found = Client.current().call(
        "GET", "/api/audit?" + urlencode({name: each for name, each in query.items() if each})
    )
    if as_json:
        return say_json(found)
    for entry in found["entries"]:
        at = datetime.fromisoformat(entry["at"]).astimezone()
        notes = [f"{name} {entry[name]}" for name in ("role", "run", "task") if entry[name]]
        answerer = entry["by_name"] and f"by {entry['by_name']}"
        about = ", ".join(filter(None, [entry["name"], *notes, answerer, entry["decision"]]))
        details = " ".join(f"{entry['detail']} {entry['error']}".split())
        say(f"{at:%Y-%m-%d %H:%M:%S}  {entry['outcome']:<8}  {entry['what']} ({about})  {details}".rstrip())
    return None if found["entries"] else say("No entry fits.")
