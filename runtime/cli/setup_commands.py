"""The flags of `intentd init` and `intentd doctor`."""

from typing import Annotated

import typer

from runtime.home import Home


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


def doctor(as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Check the installation, and name the fix for each fault. Exits with 1 if there is one."""
    from runtime.cli.doctor import report

    report(Home.current(), as_json)
