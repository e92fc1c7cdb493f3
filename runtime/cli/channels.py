"""`intentd channels`."""

from typing import Annotated

import typer

from runtime.cli.client import Client
from runtime.cli.options import Given, Json, group
from runtime.cli.terminal import say, say_json
from runtime.home import Home

app = group("Add chat channels, and see how they are.")


@app.callback(invoke_without_command=True)
def _list(context: typer.Context) -> None:
    if context.invoked_subcommand is not None:
        return
    found = Client.current().call("GET", "/api/status")["channels"]
    for name, health in found.items():
        held = f" as {health['bot']}, held on {health['host']}" if health["state"] == "connected" else ""
        say(f"{name}: {health['state']}{held}. {health['error']}".strip())
    if not found:
        say("No channel is configured. Add one with: intentd channels add slack (or telegram, discord, matrix)")


@app.command("add")
def add_channel(
    name: Annotated[str, typer.Argument(help="slack, telegram, discord, matrix, or one from a package.")],
    given: Given = None,
) -> None:
    """Walk through a channel's set-up, and try its token before saving it."""
    from runtime.cli.channel_setup import add

    add(Home.current(), name.lower(), given or [])


@app.command()
def undelivered(
    retry: Annotated[bool, typer.Option("--retry", help="Send them all again.")] = False,
    clear: Annotated[bool, typer.Option("--clear", help="Drop them.")] = False,
    as_json: Json = False,
) -> None:
    """List the messages that a platform would not take."""
    client, action = Client.current(), "retry" if retry else "clear" if clear else None
    found = client.call("POST", f"/api/undelivered/{action}") if action else client.call("GET", "/api/undelivered")
    if as_json:
        return say_json(found)
    for each in found["messages"] if action is None else ():
        say(f"{each['at'][:19]}  {each['conversation']}  {each['reason']}\n    {' '.join(each['text'].split())[:200]}")
    ending = {"retry": "queued again", "clear": "dropped"}.get(
        action or "", "set aside; --retry or --clear empties the list"
    )
    return say(f"{len(found['messages'])} {ending}." if found["messages"] else "Nothing has been set aside.")
