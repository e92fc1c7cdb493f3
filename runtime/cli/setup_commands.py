"""The flags of `intentd init`, `doctor` and `connect`."""

from typing import Annotated

import typer

from runtime.cli.client import Client
from runtime.cli.options import Given, Json
from runtime.home import Home, SetupError


def init(
    anthropic: Annotated[
        bool, typer.Option("--anthropic", help="Use Claude, with the present key or a new one.")
    ] = False,
    model_url: Annotated[str, typer.Option(metavar="URL", help="Use this OpenAI-compatible server.")] = "",
    model: Annotated[str, typer.Option(metavar="NAME", help="The model on that server.")] = "",
    ask_key: Annotated[bool, typer.Option("--ask-key", help="Read the model's key from standard input.")] = False,
    timezone: Annotated[str, typer.Option(metavar="ZONE", help="Such as Europe/Berlin, or just the city.")] = "",
    channel: Annotated[str, typer.Option(metavar="NAME", help="slack, telegram, discord or matrix.")] = "",
    given: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting of the channel.")
    ] = None,
) -> None:
    """Set up a model, a time zone and a first channel. Each is tried before it is saved.

    With flags, it does only what they name, and needs no terminal.
    """
    from runtime.cli import first_setup

    flags = first_setup.Flags(anthropic, model_url, model, ask_key, timezone, channel.lower(), given or [])
    first_setup.init(Home.current(), flags)


def doctor(as_json: Json = False) -> None:
    """Check the installation, and name the fix for each fault. Exits with 1 if there is one."""
    from runtime.cli.doctor import report

    report(Home.current(), as_json)


def connect(
    name: Annotated[str, typer.Argument(help="The service. Without one, lists the connections.")] = "",
    user: Annotated[str, typer.Option(metavar="NAME", help="Whose it is: CHANNEL:ID, or an internal id.")] = "owner",
    shared: Annotated[bool, typer.Option("--shared", help="Let everyone use it, in group chats too.")] = False,
    given: Given = None,
    remove: Annotated[bool, typer.Option("--remove", help="Forget the connection.")] = False,
    as_json: Json = False,
) -> None:
    """Connect an account, such as mail, Sheets or HubSpot. It is tried before it is saved."""
    from runtime.cli import connections

    if not name and (remove or given):
        raise SetupError("Name the service, as in `intentd connect sheets`.")
    if not name:
        connections.list_connections(Client.current(), as_json)
    elif remove:
        connections.remove(Client.current(), name.lower(), user, shared)
    else:
        connections.add(Client.current(), name.lower(), user, shared, given or [])
