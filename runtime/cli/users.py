"""`intentd users` and `intentd pair`."""

from pathlib import Path
from typing import Annotated

import typer

from runtime.cli.client import Client
from runtime.cli.options import Overwrite, group
from runtime.cli.terminal import say
from runtime.home import Home

app = group("List and remove accounts; export or erase a user's data.")
Name = Annotated[str, typer.Argument(help="A name of the API's, CHANNEL:ID, or an internal id.")]


def pair(
    code: Annotated[
        str, typer.Argument(help="A pairing code, or CHANNEL:ID. Without one, lists those that wait.")
    ] = "",
    owner: Annotated[bool, typer.Option("--owner", help="The account is your own.")] = False,
) -> None:
    """Let someone in who has written to the bot."""
    raise typer.Exit(_command(f"/pair {code} {'owner' if owner and code else ''}", acts=bool(code)))


@app.callback(invoke_without_command=True)
def _users(
    context: typer.Context,
    remove: Annotated[str, typer.Option(metavar="CHANNEL:ID", help="Shut this account out.")] = "",
) -> None:
    if context.invoked_subcommand is None:
        text = f"/users remove {remove}" if remove else "/users"
        raise typer.Exit(_command(text, acts=bool(remove)))
    if remove:
        raise typer.BadParameter(f"it does not go with `{context.invoked_subcommand}`.", param_hint="--remove")


@app.command()
def export(
    name: Name,
    file: Annotated[Path | None, typer.Argument(help="Or a folder. By default intentd-NAME-DATE.zip, here.")] = None,
    replace: Overwrite = False,
) -> None:
    """Write all that belongs to one user into a zip of JSON and files."""
    from runtime.cli import backup

    backup.export(Home.current(), name, file, replace)


@app.command()
def erase(name: Name, yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False) -> None:
    """Stop one user's runs and schedules, and remove all that belongs to them."""
    from runtime.cli import backup

    backup.erase(Home.current(), name, yes)


def _command(text: str, acts: bool) -> int:
    """Sends one of the owner's chat commands. One that `acts` has failed if it brings no receipt."""
    client = Client.current()
    client.address()
    say(reply := client.send(text, "commands")["reply"])
    return int(acts and not reply.startswith("✓"))
